import { join } from "node:path";
import { reasonOf } from "../../protocol/reply.ts";
import type { KnownStore, Unread } from "../store/search/catalogue.ts";
import type { SearchIndex } from "../store/search/search-index.ts";
import type { Stretch } from "./account.ts";
import { archiveOf } from "./archives.ts";
import { readDatabase } from "./read-database.ts";
import { readFile } from "./read-file.ts";

/** A batch is one transaction. A question waits for it, and its text is in memory several times over. */
const BATCH = { ms: 60, length: 1_000_000, transcripts: 200 };

type Reading = { transcript: Unread; store: KnownStore; stretches: Generator<Stretch> };
type Step = { transcript: Unread } & ({ stretch: Stretch } | { problem: string | null });

function begin(store: KnownStore, transcript: Unread): Reading {
  const archive = archiveOf(store);
  const stretches =
    archive.kind === "files" ? readFile(archive, store, transcript) : readDatabase(store, transcript);
  return { transcript, store, stretches };
}

function stepOf({ transcript, store, stretches }: Reading): Step {
  try {
    const { done, value } = stretches.next();
    return done ? { transcript, problem: null } : { transcript, stretch: value };
  } catch (error) {
    return {
      transcript,
      problem: `${join(store.folder, transcript.directory, transcript.name)}: ${reasonOf(error)}`,
    };
  }
}

/** Reads the unread transcripts into the index, the newest first. */
export class Intake {
  readonly #index: SearchIndex;
  /** A long transcript takes several batches. */
  #reading: Reading | null = null;

  constructor(index: SearchIndex) {
    this.#index = index;
  }

  /** False if nothing was unread. */
  takeBatch(): boolean {
    const { catalogue, reading, writing } = this.#index;
    const [unread, stores] = reading(
      () => [catalogue.newest("unread", BATCH.transcripts), catalogue.stores()] as const,
    );
    if (unread.length === 0) {
      this.close();
      return false;
    }
    const waiting = unread.filter(({ id }) => id !== this.#reading?.transcript.id);
    const steps: Step[] = [];
    const deadline = performance.now() + BATCH.ms;
    for (let length = 0; length < BATCH.length && performance.now() < deadline; ) {
      if (!this.#reading) {
        const transcript = waiting.shift();
        const store = stores.find(({ id }) => id === transcript?.store);
        if (!transcript || !store) break;
        this.#reading = begin(store, transcript);
      }
      const step = stepOf(this.#reading);
      steps.push(step);
      if ("problem" in step) this.#reading = null;
      else for (const change of step.stretch.changes) length += "text" in change ? change.text.length : 0;
    }
    try {
      writing(() => this.#save(steps));
    } catch (error) {
      this.close();
      throw error;
    }
    return true;
  }

  close(): void {
    this.#reading?.stretches.return(undefined);
    this.#reading = null;
  }

  #save(steps: Step[]): void {
    const { catalogue, passages } = this.#index;
    /** Those that another process has read on meanwhile. */
    const overtaken = new Set<Unread>();
    const changes = steps.flatMap((step) => {
      const { transcript } = step;
      if (overtaken.has(transcript)) return [];
      if ("problem" in step) {
        catalogue.markRead(transcript, step.problem);
        return [];
      }
      const { bookmark, heading, beginsAnew, changes } = step.stretch;
      if (!catalogue.moveBookmark(transcript.id, transcript.bookmark, bookmark, heading)) {
        overtaken.add(transcript);
        return [];
      }
      transcript.bookmark = bookmark;
      if (beginsAnew) passages.hideAllOf(transcript.id);
      return changes.map((change) => ({ transcript: transcript.id, change }));
    });
    passages.add(changes);
    if (this.#reading && overtaken.has(this.#reading.transcript)) this.close();
  }
}
