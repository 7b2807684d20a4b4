import { identityKey, identityOf } from "../../protocol/identity.ts";
import type { Agent } from "../agents/agent.ts";
import type { RunningAgent } from "../agents/running-agent.ts";
import type { Entry } from "../agents/transcripts/entries.ts";
import { readEntries } from "../agents/transcripts/read.ts";
import { type Summary, summarise } from "../agents/transcripts/summary.ts";
import type { Machine } from "../machine/machine.ts";
import type { Speaker } from "../store/resumption.ts";
import type { Located } from "./inquiry.ts";

type Subject = Pick<Speaker, "agent" | "place" | "conversation"> & Partial<Pick<Speaker, "process">>;

const MOST_KEPT = 1000;

/** Null for one whose process could not be looked into. */
export function speakerOf({ pane, running }: Pick<Located, "pane" | "running">): Speaker | null {
  const { process, agent, found, conversation } = running;
  if (!process) return null;
  const place = { folder: process.folder, home: process.home, variables: process.variables };
  return { agent: agent.name, process: identityOf(found.row), slot: pane.slot, place, conversation };
}

export const isSpeaker = (running: RunningAgent | null, { process }: Speaker): boolean =>
  running !== null && identityKey(running.found.row) === identityKey(process);

/** What the agents on one machine have recorded of their conversations. */
export class Transcripts {
  readonly #machine: Machine;
  readonly #agents: () => Agent[];
  /** Finding them walks a whole store, and one process keeps to the same files. */
  readonly #files = new Map<string, string[]>();

  constructor(machine: Machine, agents: () => Agent[]) {
    this.#machine = machine;
    this.#agents = agents;
  }

  async filesOf({ agent, place, conversation, process }: Subject): Promise<string[]> {
    const record = this.#recordOf(agent);
    if (!record || !conversation) return [];
    const key = process && `${identityKey(process)} ${conversation}`;
    const files = (key && this.#files.get(key)) || (await record.files(this.#machine, place, conversation));
    if (this.#files.size > MOST_KEPT) this.#files.clear();
    if (key && files.length > 0) this.#files.set(key, files);
    return files;
  }

  /** The end of its conversation. Null if no transcript of that is known. */
  async read(subject: Subject | null): Promise<Entry[] | null> {
    const [record, files] = subject ? [this.#recordOf(subject.agent), await this.filesOf(subject)] : [];
    return record && files?.length ? readEntries(this.#machine, files, record.format) : null;
  }

  /** The same, and then that of each subagent that has been at work lately. */
  async readWithSubagents(subject: Subject | null): Promise<Entry[][]> {
    const subagents = subject && this.#recordOf(subject.agent)?.subagents;
    const [own, files] = await Promise.all([this.read(subject), subject ? this.filesOf(subject) : []]);
    if (!subagents) return [own ?? []];
    const theirs = (await Promise.all(files.map((file) => subagents.files(this.#machine, file)))).flat();
    return [
      own ?? [],
      ...(await Promise.all(theirs.map((file) => readEntries(this.#machine, [file], subagents.format)))),
    ];
  }

  /** Its title, first prompt and tokens, read on from `earlier`. Null if no transcript of it is known. */
  async summarise(subject: Subject | null, earlier: Summary | null): Promise<Summary | null> {
    if (!subject?.conversation) return null;
    const { agent, place, conversation } = subject;
    const [format, files] = [this.#recordOf(agent)?.summary, await this.filesOf(subject)];
    if (!format || files.length === 0) return null;
    return summarise(this.#machine, { format, place, conversation, files }, earlier);
  }

  /** For a conversation that has just had its first prompt. */
  async secure({ agent, place, conversation }: Subject): Promise<void> {
    if (conversation) await this.#recordOf(agent)?.secure?.(this.#machine, place, conversation);
  }

  #recordOf(agent: string) {
    return this.#agents().find(({ name }) => name === agent)?.integration?.record;
  }
}
