import type { Process, Session, Stray } from "../../../../protocol/sessions.ts";
import type { Verdict } from "../../../../protocol/verdicts.ts";

export type Sort = "memory" | "cpu" | "idle";
export type Grouping = "session" | "project" | "program";

export type View = {
  sort: Sort;
  grouping: Grouping;
  filter: string;
  /** The keys of the lines that the user opened or closed. */
  toggled: ReadonlySet<string>;
};

export const FIRST_VIEW: View = { sort: "memory", grouping: "session", filter: "", toggled: new Set() };

/** Percent of one core, by pid. A process that is missing was not measured. */
export type Cpu = ReadonlyMap<number, number>;

export const sessionKey = ({ socket, name, ref }: Session): string =>
  `session/${ref.machine}/${socket}/${name}/${ref.run}`;

export const describeVerdict = ({ action, reason }: Verdict): string =>
  action === "sleep" ? `About to sleep. ${reason}` : reason;

export function toggle(keys: ReadonlySet<string>, key: string): Set<string> {
  const next = new Set(keys);
  if (!next.delete(key)) next.add(key);
  return next;
}

export function cpuOf(processes: Process[] | null, cpu: Cpu): number | null {
  const measured = (processes ?? []).flatMap(({ pid }) => cpu.get(pid) ?? []);
  return measured.length === 0 ? null : measured.reduce((sum, percent) => sum + percent);
}

/** What a row, or a group of rows, is sorted by. */
export type Weight = { bytes: (number | null)[]; cpu: number | null; lastActiveAt: number | null };

/** The heaviest, busiest or longest idle first, and what was not measured last. Memory breaks ties. */
export function sortBy<Item>(items: Item[], sort: Sort, weigh: (item: Item) => Weight): Item[] {
  const ranked = items.map((item) => {
    const { bytes, cpu, lastActiveAt } = weigh(item);
    const measured = bytes.filter((part) => part !== null);
    const memory = measured.length === 0 ? -1 : measured.reduce((sum, part) => sum + part);
    const idle = lastActiveAt === null ? -Number.MAX_VALUE : -lastActiveAt;
    return { item, memory, cpu: cpu ?? -1, idle };
  });
  return ranked
    .sort((one, other) => other[sort] - one[sort] || other.memory - one.memory)
    .map(({ item }) => item);
}

/** Every word of the filter must occur, in any of the texts and in any case. */
export function matches(filter: string, texts: () => (string | null)[]): boolean {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return true;
  const text = texts().join("\n").toLowerCase();
  return words.every((word) => text.includes(word));
}

export const processTexts = ({ command, program, pid, ports }: Process): string[] => [
  command,
  program,
  `${pid}`,
  ...(ports ?? []).map((port) => `:${port}`),
];

export const matchingSessions = (sessions: Session[], filter: string): Session[] =>
  sessions.filter(({ title, name, project, processes }) =>
    matches(filter, () => [title, name, project, ...(processes ?? []).flatMap(processTexts)]),
  );

export const matchingStrays = (strays: Stray[], filter: string): Stray[] =>
  strays.filter((stray) => matches(filter, () => [stray.session, stray.title, ...processTexts(stray)]));
