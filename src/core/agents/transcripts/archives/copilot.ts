import { z } from "zod";
import { type FileArchive, messageOf, When } from "./archive.ts";

const Line = z.object({
  type: z.string(),
  timestamp: When,
  /** A subagent's lines have one. */
  agentId: z.undefined().optional(),
  data: z.object({
    parentToolCallId: z.undefined().optional(),
    content: z.string().default(""),
    source: z.string().default("user"),
    context: z.object({ cwd: z.string() }).optional().catch(undefined),
  }),
});

export const COPILOT_ARCHIVE: FileArchive = {
  kind: "files",
  directories: /^[\w-]+$/,
  transcripts: /^(?<id>[\w-]+)\/events\.jsonl$/,
  noise: /^\{"type":"(?!session\.start"|(user|assistant)\.message")/,
  notesOf(value) {
    const line = Line.safeParse(value).data;
    if (!line) return [];
    const { type, timestamp: at, data } = line;
    if (type === "assistant.message") return messageOf("reply", at, [data.content]);
    if (type === "user.message" && data.source === "user") return messageOf("prompt", at, [data.content]);
    return [{ kind: "about", folder: data.context?.cwd }];
  },
};
