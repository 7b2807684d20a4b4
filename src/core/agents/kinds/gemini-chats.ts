import { createHash } from "node:crypto";
import { z } from "zod";
import type { Machine } from "../../machine/machine.ts";
import type { Place } from "../../store/resumption.ts";
import { runScript } from "../../support/programs.ts";
import type { AgentProcess } from "../agent.ts";
import type { Candidate } from "../linking.ts";
import { ANY_TEXT, endsOf, type Fields, matchesIn, parseJson, scanStore, UUID } from "../stores.ts";

export const storeFolder = ({ variables, home }: Place) => `${variables.GEMINI_CLI_HOME || home}/.gemini/tmp`;

/** The folder that each of its stores belongs to, by the store's name. */
export async function foldersOf(machine: Machine, place: Place) {
  const roots = await scanStore(machine, storeFolder(place), "./*/.project_root", { folder: ["", "^/.*"] });
  return new Map(roots.map(({ path, fields }) => [path.split("/")[0], fields.folder]));
}

/** The chats whose files match a pattern, the oldest first. One that was never answered cannot be resumed. */
export async function answeredChats(machine: Machine, place: Place, pattern: string, fields: Fields = {}) {
  const files = await scanStore(machine, storeFolder(place), `./*/chats/session-${pattern}.json*`, {
    id: ['"sessionId": *"', ANY_TEXT],
    answer: ['"type": *"', "gemini"],
    ...fields,
  });
  return files
    .filter(({ fields }) => fields.answer && UUID.test(fields.id ?? ""))
    .sort((a, b) => a.modifiedAt - b.modifiedAt);
}

/** Answered or not. A file's name has the time at which it was begun, so they sort by age. */
export async function chatFiles(machine: Machine, place: Place, id: string): Promise<string[]> {
  const files = await scanStore(machine, storeFolder(place), `./*/chats/session-*${id.slice(0, 8)}.jsonl`, {
    id: ['"sessionId": *"', ANY_TEXT],
  });
  return files
    .flatMap(({ path, fields }) => ((fields.id ?? id) === id ? `${storeFolder(place)}/${path}` : []))
    .sort();
}

const ADD_HEAD = `head=$1; shift
for file; do
  ! grep -q '^{"sessionId"' "$file" || continue
  grep -m 1 -E '^[^[]*"type":"(user|gemini)"' "$file" | grep -q '^[^[]*"type":"user"' || continue
  printf '%s\\n' "$head" >>"$file" || exit
done`;

/**
 * Each start deletes the empty chats of its folder, open or not. Their owners then write on without the line that names
 * them, so they cannot be resumed, and the next start deletes them again. That line counts wherever it stands.
 * A chat that begins with a reply has lost more, and must not pass for whole.
 */
export async function restoreHead(machine: Machine, place: Place, sessionId: string): Promise<void> {
  const projectHash = createHash("sha256").update(place.folder).digest("hex");
  const now = new Date();
  const head = JSON.stringify({ sessionId, projectHash, startTime: now, lastUpdated: now, kind: "main" });
  await runScript(machine, ADD_HEAD, [head, ...(await chatFiles(machine, place, sessionId))], 10_000);
}

const Head = z.object({
  sessionId: z.string(),
  startTime: z.coerce.date().optional(),
  kind: z.literal("main").optional(),
});
const Asked = z.object({
  timestamp: z.coerce.date(),
  content: z.array(z.object({ text: z.string().optional() })),
});
const Answered = z.object({ timestamp: z.coerce.date(), content: z.string() });

function candidateOf(lines: string[], presumedId: string | null): Candidate[] {
  const [head, asked, answered] = lines.map(parseJson);
  const [chat, prompt, reply] = [
    Head.safeParse(head).data,
    Asked.safeParse(asked).data,
    Answered.safeParse(answered).data,
  ];
  const id = chat?.sessionId ?? presumedId;
  if (!id) return [];
  return [
    {
      id,
      startedAt: chat?.startTime?.getTime() ?? 0,
      isEmpty: !lines[1] && !lines[2],
      prompt: prompt ? { text: prompt.content[0]?.text ?? "", at: prompt.timestamp.getTime() } : null,
      reply: prompt && reply && reply.timestamp >= prompt.timestamp ? reply.content : null,
    },
  ];
}

/** A store stays with its folder for as long as an agent runs there. */
const ownStores = new WeakMap<Place["variables"], { folder: string; names: string[] }>();

async function storesOf(machine: Machine, process: AgentProcess): Promise<string[]> {
  const known = ownStores.get(process.variables);
  if (known?.folder === process.folder) return known.names;
  const folders = await foldersOf(machine, process);
  const names = [...folders].flatMap(([name, folder]) => (name && folder === process.folder ? name : []));
  if (names.length > 0) ownStores.set(process.variables, { folder: process.folder, names });
  return names;
}

/** The chats of its folder that were written since it began and are not `taken`, and the one that it was known to have. */
export async function candidatesOf(
  machine: Machine,
  process: AgentProcess,
  known: string | null,
  taken: ReadonlySet<string>,
): Promise<Candidate[]> {
  const [stores, files] = await Promise.all([
    storesOf(machine, process),
    scanStore(machine, storeFolder(process), "./*/chats/session-*.jsonl"),
  ]);
  const isKnown = (path: string) => known !== null && path.includes(known.slice(0, 8));
  const others = new Set([...taken].map((id) => id.slice(0, 8)));
  const paths = files
    .filter(({ path }) => stores.includes(path.split("/")[0] ?? ""))
    .filter(({ path }) => isKnown(path) || !others.has(/(\w{8})\.jsonl$/.exec(path)?.[1] ?? ""))
    // A file's time comes in whole seconds.
    .filter(({ path, modifiedAt }) => modifiedAt + 1000 > process.row.startedAt || isKnown(path))
    .map(({ path }) => `${storeFolder(process)}/${path}`);
  const ends = await endsOf(machine, paths, [
    '^[^[]*"type":"user","content":\\[\\{"text":"[^<]',
    '^[^[]*"type":"gemini"',
  ]);
  const headless = paths.filter((_, index) => !ends[index]?.[0]?.includes('"sessionId"'));
  const restored = headless.length > 0 ? await matchesIn(machine, headless, '^[{]"sessionId":"[^"]+') : [];
  const ids = [...restored.flatMap((text) => UUID.exec(text)?.[0] ?? []), ...(known ? [known] : [])];
  const presumedId = (path = "") =>
    (headless.includes(path) && ids.find((id) => path.includes(id.slice(0, 8)))) || null;
  return ends.flatMap((lines, index) => candidateOf(lines, presumedId(paths[index])));
}
