import { Entry, type TranscriptFormat } from "./entries.ts";

/** Only OpenCode can read its database, so our plugin keeps the end of each conversation beside it, as entries. */
export const OPENCODE_FORMAT: TranscriptFormat = {
  lines: { prompts: '^."kind":"prompt"', replies: '^."kind":"reply"', others: '^."kind":"' },
  parse: (line) => [Entry.safeParse(line).data ?? []].flat(),
};
