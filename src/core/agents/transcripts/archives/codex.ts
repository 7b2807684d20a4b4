import { z } from "zod";
import { type FileArchive, messageOf, type Note, Said, When } from "./archive.ts";

const Payload = z.object({
  type: z.string().optional(),
  cwd: z.string().optional(),
  source: z.unknown().optional(),
  role: z.string().optional(),
  content: Said.optional().catch(undefined),
  internal_chat_message_metadata_passthrough: z
    .object({ content_item_kinds: z.array(z.string()).optional() })
    .nullish(),
  message: Said.optional().catch(undefined),
  item: z.object({ type: z.string(), content: Said }).optional().catch(undefined),
});

/** The first versions wrote each payload bare. */
const Line = Payload.extend({ timestamp: When, payload: Payload.optional() });
const OfSubagent = z.object({ subagent: z.unknown().refine(Boolean) });

const INJECTED =
  /^(# AGENTS\.md instructions|<\/?(environment_context|user_(instructions|shell_command|action)|turn_aborted|skill|subagent_notification|image)\b)/;

/** Most messages are recorded twice in a row: as sent to the model, and as an event. */
function messageIn(payload: z.infer<typeof Payload>, at: number | undefined): Note[] {
  const { type, role, content = [], message = [], item } = payload;
  if (role === "assistant") return messageOf("reply", at, content);
  if (role === "user") {
    const kinds = payload.internal_chat_message_metadata_passthrough?.content_item_kinds;
    const typed = content.filter((_, index) => /^(user\.|unknown$)/.test(kinds?.[index] ?? "unknown"));
    return messageOf("prompt", at, typed, INJECTED);
  }
  if (type === "agent_message") return messageOf("reply", at, message);
  if (type === "user_message") return messageOf("prompt", at, message);
  return item?.type === "UserMessage" ? messageOf("prompt", at, item.content) : [];
}

export const CODEX_ARCHIVE: FileArchive = {
  kind: "files",
  directories: /^\d+(\/\d+){0,2}$/,
  transcripts: /(^|\/)rollout-[^/]*-(?<id>[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})\.jsonl(\.zst)?$/,
  archivedStore: /\/archived_sessions$/,
  noise:
    /"type":"((function|custom_tool)_call(_output)?|reasoning|token_count|token_usage_record|world_state|compacted|CommandExecution|exec_command_end)"/,
  notesOf(value) {
    const line = Line.safeParse(value).data;
    if (!line) return [];
    const payload = line.payload ?? line;
    const isSubagent = line.type === "session_meta" && OfSubagent.safeParse(payload.source).success;
    return [{ kind: "about", folder: payload.cwd, isSubagent }, ...messageIn(payload, line.timestamp)];
  },
};
