import { z } from "zod";
import { INJECTED } from "../summaries/qwen.ts";
import { type FileArchive, messageOf, Said, titleOf, When } from "./archive.ts";

const Line = z.object({
  type: z.string(),
  subtype: z.string().optional(),
  provenance: z.string().optional(),
  timestamp: When,
  cwd: z.string().optional(),
  isSidechain: z.literal(false).optional(),
  message: z.object({ parts: Said }).optional(),
  systemPayload: z
    .object({ customTitle: z.string().optional(), titleSource: z.string().optional() })
    .optional(),
});

export const QWEN_ARCHIVE: FileArchive = {
  kind: "files",
  directories: /^[^/]+(\/chats)?$/,
  transcripts: /^[^/]+\/chats\/(?<id>[\w-]+)\.jsonl$/,
  noise: /"type":"tool_result"|"subtype":"(ui_telemetry|\w+_snapshot|chat_compression)"/,
  notesOf(value) {
    const line = Line.safeParse(value).data;
    if (!line) return [];
    const { type, subtype, provenance, timestamp: at, message, systemPayload: payload } = line;
    const isTyped = type === "user" && (provenance ? provenance === "real_user" : !subtype);
    return [
      { kind: "about", folder: line.cwd },
      ...titleOf(payload?.customTitle, payload?.titleSource !== "auto"),
      ...(isTyped ? messageOf("prompt", at, message?.parts ?? [], INJECTED) : []),
      ...(type === "assistant" ? messageOf("reply", at, message?.parts ?? []) : []),
    ];
  },
};
