import { z } from "zod";
import { Tokens } from "../../../../protocol/tokens.ts";
import { parseJson } from "../../stores.ts";
import type { SummaryFormat } from "./facts.ts";

export const PLACEHOLDER_TITLE = /^(New|Child) session - \d{4}-/;

const Note = z.object({
  title: z.string().transform((title) => (PLACEHOLDER_TITLE.test(title) ? null : title)),
  firstPrompt: z.string().nullable(),
  tokens: Tokens.nullable(),
});

/** Our plugin asks OpenCode, and leaves the answer beside the entries. */
export const OPENCODE_SUMMARY: SummaryFormat = {
  rules: [],
  prompts: [],
  note: {
    beside: (file) => file.replace(/\.jsonl$/, ".summary.json"),
    parse: (text) => Note.safeParse(parseJson(text)).data ?? {},
  },
};
