import { z } from "zod";
import { INJECTED } from "../summaries/gemini.ts";
import { type FileArchive, messageOf, type Note, Said, titleOf, When } from "./archive.ts";

/** `displayContent` is what was typed, where a command or a file was expanded. */
const Message = z.object({
  id: z.string().optional(),
  timestamp: When,
  type: z.string().optional(),
  content: Said.optional().catch(undefined),
  displayContent: Said.optional().catch(undefined),
});

const Chat = z.object({
  sessionId: z.string().optional(),
  kind: z.string().optional(),
  summary: z.string().optional(),
  messages: z.array(Message).default([]),
});

const Line = Message.extend({ ...Chat.shape, $set: Chat.optional(), $rewindTo: z.string().optional() });

/** A message without text is noted too, since a rewind may name it. */
function messageIn({
  id: key,
  timestamp: at,
  type,
  content = [],
  displayContent,
}: z.infer<typeof Message>): Note[] {
  if (type !== "user" && type !== "gemini") return [];
  const kind = type === "user" ? "prompt" : "reply";
  const [said] = messageOf(kind, at, displayContent ?? content, type === "user" ? INJECTED : undefined);
  return [{ kind, at, key, text: said && "text" in said ? said.text : "" }];
}

export const GEMINI_ARCHIVE: FileArchive = {
  kind: "files",
  directories: /^[^/]+(\/chats)?$/,
  transcripts: /^[^/]+\/chats\/session-[^/]+\.jsonl?$/,
  noise: /^\{"\$patch"|^\{"\$set":\{"lastUpdated":"[^"]*"\}\}$/,
  folderFile: "../.project_root",
  needsReply: true,
  notesOf(value) {
    const line = Line.safeParse(value).data;
    if (!line) return [];
    if (line.$rewindTo) return [{ kind: "rewind", key: line.$rewindTo }];
    const { sessionId, kind, summary, messages } = line.$set ?? line;
    return [
      { kind: "about", conversation: sessionId, isSubagent: kind === "subagent" },
      ...titleOf(summary, false),
      ...[line, ...messages].flatMap(messageIn),
    ];
  },
};
