import { groupBy } from "../../../protocol/collections.ts";
import type { Machine } from "../../machine/machine.ts";
import { runScript } from "../../support/programs.ts";
import type { Trace, Tracing } from "../agent.ts";
import { parseJson } from "../stores.ts";
import { linkByBirth, mayHaveBegun } from "./births.ts";

/** The lines from that time on which tell of a start, a conversation or a turn. */
const SCRIPT = `[ -e "$1" ] || exit 0
LC_ALL=C grep -a -E '^timestamp=[^ ]+ level=INFO run=[^ ]+ message=("creating instance"|created|loop|"exiting loop"|cancel|asking) ' "$1" |
  LC_ALL=C awk -v since="timestamp=$2" '$1 >= since'`;

function parseLine(line: string) {
  const pairs = [...line.matchAll(/([\w.]+)=("(?:[^"\\]|\\.)*"|\S*)/g)];
  const field = (name: string) => {
    const text = pairs.find((pair) => pair[1] === name)?.[2] ?? "";
    return text.startsWith('"') ? String(parseJson(text)) : text;
  };
  return { field, at: Date.parse(field("timestamp")), run: field("run"), message: field("message") };
}

/** What follows a conversation's id in the bytes of the database, where its folder stands too. That holds its title. */
async function rowsOf(machine: Machine, data: string, id: string, folder: string): Promise<string[]> {
  const script = `export LC_ALL=C; grep -a -h -o -e "$2.*" "$1"/opencode*.db* | cut -c 1-2500 | grep -a -F -e "$3" | tail -n 200`;
  return (await runScript(machine, script, [data, id, folder], 60_000)).split("\n");
}

/** Its columns follow one another with nothing in between, and the line that tells of its making has those around it. */
function titleIn(rows: string[], { field }: ReturnType<typeof parseLine>): string | undefined {
  const before = ["slug", "directory", "path"].map(field).join("");
  const titles = rows.map((row) => row.split(before)[1]?.split(field("version"))[0]);
  return titles.findLast((title) => title && !title.startsWith("New session") && !/\p{Cc}/u.test(title));
}

/**
 * Without our plugin, only the log tells what an OpenCode does. All share it, and each marks its lines with a word of its
 * own. It has no line for a change of conversation, so one that has had turns in several may show any of them.
 */
export async function traceInLog(
  machine: Machine,
  data: string,
  tracing: Tracing,
  given: string | null,
): Promise<Trace> {
  const { process, title, isSeen } = tracing;
  const since = new Date(process.row.startedAt - 60_000).toISOString();
  const lines = (await runScript(machine, SCRIPT, [`${data}/log/opencode.log`, since], 60_000))
    .split("\n")
    .map(parseLine);
  const runs = groupBy(lines, ({ run }) => run);
  const starts = [...runs]
    .flatMap(([id, [first]]) =>
      first?.message === "creating instance" && first.field("directory") === process.folder
        ? { id, startedAt: first.at }
        : [],
    )
    .filter((born) => mayHaveBegun(process.row.startedAt, born));
  const { conversation: ownRun, among: possibleRuns } = linkByBirth(starts, tracing);

  const own = possibleRuns.flatMap((run) => runs.get(run) ?? []);
  const subagents = own.flatMap(({ message, field }) =>
    message === "created" && field("parentID").startsWith("ses_") ? field("id") : [],
  );
  const used = own.map(({ field }) => field("session.id")).filter((id) => id && !subagents.includes(id));
  const among = [...new Set([...(given ? [given] : []), ...used])];
  const shown = /^OC \| (.+)/.exec(title)?.[1];
  if (!ownRun) return { conversation: null, among, task: shown };

  const latest = [...groupBy(own, ({ field }) => field("session.id")).values()].map(
    (each) => each.at(-1)?.message,
  );
  const last = own.at(-1);
  const [only, another] = among;
  const rows = only && !another ? await rowsOf(machine, data, only, process.folder) : [];
  const isShown = shown !== undefined && rows.some((row) => row.includes(shown.replace(/(…|\.\.\.)$/, "")));
  const made = own.find(({ message, field }) => message === "created" && field("id") === only);
  return {
    conversation: only && !another && (isShown || !isSeen) ? only : null,
    mayHaveLeft: !isSeen,
    among,
    task: shown ?? (made && titleIn(rows, made)),
    wasPrompted: among.length > 0,
    record: {
      state: last?.message === "asking" ? "calling" : latest.includes("loop") ? "open" : "over",
      at: last?.at ?? null,
    },
  };
}
