import { posix } from "node:path";
import { z } from "zod";
import { sumTokens, type Tokens } from "../../../protocol/tokens.ts";
import type { Place } from "../../store/resumption.ts";
import { type Runner, runScript } from "../../support/programs.ts";
import { Bookmark, readAppended } from "./summaries/appended.ts";
import type { Fact, Overview, SummaryFormat } from "./summaries/facts.ts";
import { enterRequest, enterTotal, isInherited, Ledger } from "./summaries/ledger.ts";

const Progress = z.object({
  conversation: z.string(),
  isTitleUsers: z.boolean(),
  bookmarks: z.record(z.string(), Bookmark),
  /** Its own files share one, since one may be a copy of another. */
  ledger: Ledger,
  /** By the name of each one's file. */
  subagentLedgers: z.record(z.string(), Ledger),
  /** The files of those that were named by id. Null until found. */
  subagentFiles: z.record(z.string(), z.string().nullable()),
});

/** `progress` means something only to `summarise`. */
export type Summary = Overview & { progress: z.infer<typeof Progress> };

export type Source = { format: SummaryFormat; place: Place; conversation: string; files: string[] };

const LONGEST_TEXT = 300;
const REQUESTS_REMEMBERED = { own: 16, subagent: 2 };
const SLASH_COMMAND = /^\s*\/[\w:-]+(\s|$)/;

const startOf = (text: string | null) =>
  [...(text ?? "").trim()].slice(0, LONGEST_TEXT).join("").trimEnd() || null;

const blank = (conversation: string): Summary => ({
  title: null,
  firstPrompt: null,
  tokens: null,
  progress: {
    conversation,
    isTitleUsers: false,
    bookmarks: {},
    ledger: { recent: [] },
    subagentLedgers: {},
    subagentFiles: {},
  },
});

function learn(summary: Summary, fact: Fact, ledger: Ledger): void {
  const { progress } = summary;
  const whose = ledger === progress.ledger ? "own" : "subagent";
  const add = (tokens: Tokens | null) => {
    if (tokens) summary.tokens = sumTokens(summary.tokens ? [summary.tokens, tokens] : [tokens]);
  };
  if (fact.kind === "request") add(enterRequest(ledger, fact, REQUESTS_REMEMBERED[whose]));
  if (fact.kind === "total") add(enterTotal(ledger, fact));
  if (fact.kind === "fork") ledger.forkedAt ??= fact.at;
  if (fact.kind === "subagent" && !isInherited(ledger, fact.at)) progress.subagentFiles[fact.id] ??= null;
  if (whose === "subagent") return;
  if (fact.kind === "prompt" && !SLASH_COMMAND.test(fact.text)) summary.firstPrompt ??= startOf(fact.text);
  if (fact.kind === "title" && (fact.isUsers || !progress.isTitleUsers)) {
    summary.title = startOf(fact.text);
    progress.isTitleUsers = fact.isUsers && summary.title !== null;
  }
}

/** Whether any was found. */
async function findSubagents(machine: Runner, folder: string, files: Record<string, string | null>) {
  const ids = Object.keys(files).filter((id) => !files[id]);
  if (ids.length === 0) return false;
  const script = `find -H "$1" -name '*.jsonl' | grep -F -e "$2"; [ $? -le 1 ]`;
  const paths = (await runScript(machine, script, [folder, ids.join("\n")], 60_000)).split("\n");
  for (const id of ids) files[id] = paths.find((path) => path.endsWith(`${id}.jsonl`)) ?? null;
  return ids.some((id) => files[id]);
}

async function catchUp(machine: Runner, source: Source, summary: Summary): Promise<Summary | null> {
  const { format, place, conversation, files } = source;
  const { progress } = summary;
  const folder = posix.dirname(files[0] ?? "");
  const shortened = (path: string) =>
    path.startsWith(`${folder}/`) ? `.${path.slice(folder.length)}` : path;
  const index = format.index?.(place, conversation);
  const [transcripts, shared] = [files.map(shortened), index ? [shortened(index.path)] : []];
  const subagents = [
    ...files.flatMap((file) => format.subagentsBeside?.(file, conversation) ?? []),
    ...Object.values(progress.subagentFiles).flatMap((file) => file ?? []),
  ];
  const appended = await readAppended(machine, {
    folder,
    transcripts,
    others: [...shared, ...subagents.map(shortened)],
    note: format.note?.beside(files[0] ?? ""),
    rules: [...format.rules, ...(summary.firstPrompt ? [] : format.prompts), ...(index ? [index.rule] : [])],
    bookmarks: progress.bookmarks,
  });
  if (!appended) return null;
  if (appended.wasReplaced) return catchUp(machine, source, blank(conversation));

  for (const { path, bookmark, lines } of appended.files) {
    const file = posix.basename(path, ".jsonl");
    const isOwn = transcripts.includes(path) || shared.includes(path);
    const ledger = isOwn ? progress.ledger : (progress.subagentLedgers[file] ?? { recent: [] });
    for (const { rule, value } of lines) {
      const fact = rule.parse(value, { conversation, file });
      if (fact) learn(summary, fact, ledger);
    }
    if (!isOwn) progress.subagentLedgers[file] = ledger;
    progress.bookmarks[path] = bookmark;
  }
  const store = format.subagentsAmong?.(place);
  if (store && (await findSubagents(machine, store, progress.subagentFiles)))
    return catchUp(machine, source, summary);

  const { title, firstPrompt, tokens } = {
    ...summary,
    ...(appended.note && format.note?.parse(appended.note)),
  };
  return { title: startOf(title), firstPrompt: startOf(firstPrompt), tokens, progress };
}

/** Reads on from `earlier`, unless that is of another conversation or cannot be understood. Null if its files are gone. */
export function summarise(machine: Runner, source: Source, earlier: Summary | null): Promise<Summary | null> {
  const progress = Progress.safeParse(earlier?.progress).data;
  const goesOn = earlier && progress?.conversation === source.conversation;
  return catchUp(machine, source, goesOn ? { ...earlier, progress } : blank(source.conversation));
}
