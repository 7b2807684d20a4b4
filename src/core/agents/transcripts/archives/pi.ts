import { z } from "zod";
import { type FileArchive, messageOf, Said, titleOf, When } from "./archive.ts";

const Line = z.object({
  type: z.string().optional(),
  timestamp: When,
  cwd: z.string().optional(),
  name: z.string().optional(),
  message: z.object({ role: z.enum(["user", "assistant"]), content: Said }).optional(),
});

/** A skill's whole text is put before what the user typed. */
const SKILL = /^<skill name=".*?<\/skill>/s;

export const PI_ARCHIVE: FileArchive = {
  kind: "files",
  directories: /^[^/]+$/,
  transcripts: /_(?<id>[\w-]+)\.jsonl$/,
  noise: /"message":\{"role":"(?!user"|assistant")/,
  notesOf(value) {
    const line = Line.safeParse(value).data;
    if (!line) return [];
    const { type, timestamp: at, cwd: folder, name, message } = line;
    if (!message) return type === "session_info" ? titleOf(name, true) : [{ kind: "about", folder }];
    if (message.role === "assistant") return messageOf("reply", at, message.content);
    return messageOf(
      "prompt",
      at,
      message.content.map((text) => text.replace(SKILL, "")),
    );
  },
};
