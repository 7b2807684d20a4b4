import { z } from "zod";
import { INJECTED } from "../summaries/claude.ts";
import { type FileArchive, messageOf, type Note, Said, titleOf, When } from "./archive.ts";

const Origin = z.object({ kind: z.string() }).optional().catch(undefined);

const Line = z.object({
  type: z.string(),
  timestamp: When,
  cwd: z.string().optional(),
  isSidechain: z.literal(false).optional(),
  isMeta: z.boolean().optional(),
  isCompactSummary: z.boolean().optional(),
  isApiErrorMessage: z.boolean().optional(),
  origin: Origin,
  message: z.object({ content: Said }).optional(),
  /** A prompt that was typed during a turn is recorded only so. */
  attachment: z
    .object({ type: z.string(), prompt: Said.optional(), isMeta: z.boolean().optional(), origin: Origin })
    .optional(),
  customTitle: z.string().optional(),
  aiTitle: z.string().optional(),
});

/** What follows a slash command was typed by the user. */
function asTyped(text: string): string {
  if (!text.startsWith("<command-")) return text;
  const name = /<command-name>([^<]*)/.exec(text)?.[1];
  const args = /<command-args>(.+)<\/command-args>/s.exec(text)?.[1];
  return name && args ? `${name} ${args}` : "";
}

function messageIn(line: z.infer<typeof Line>): Note[] {
  const { type, timestamp: at, message, attachment } = line;
  if (line.isCompactSummary || line.isApiErrorMessage) return [];
  if (type === "assistant") return messageOf("reply", at, message?.content ?? []);
  const { isMeta, origin } = attachment ?? line;
  if (isMeta || (origin && origin.kind !== "human")) return [];
  const texts =
    type === "user" ? message?.content : attachment?.type === "queued_command" && attachment.prompt;
  return messageOf("prompt", at, (texts || []).map(asTyped), INJECTED);
}

export const CLAUDE_ARCHIVE: FileArchive = {
  kind: "files",
  directories: /^[^/]+$/,
  transcripts: /^[^/]+\/(?<id>[\w-]+)\.jsonl$/,
  noise:
    /^\{"type":"(api-request|file-history|progress)|"attachment":\{"type":"(?!queued_command)|"content":\[\{("tool_use_id"|"type":"tool_result")/,
  notesOf(value) {
    const line = Line.safeParse(value).data;
    if (!line) return [];
    return [
      { kind: "about", folder: line.cwd },
      ...titleOf(line.customTitle, true),
      ...titleOf(line.aiTitle, false),
      ...messageIn(line),
    ];
  },
};
