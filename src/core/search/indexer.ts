import { setTimeout as delay, setImmediate as nextTurn } from "node:timers/promises";
import { plural } from "../../protocol/format.ts";
import { codeOf, reasonOf } from "../../protocol/reply.ts";
import type { Coverage } from "../../protocol/search.ts";
import type { AgentStore } from "../store/search/catalogue.ts";
import { isBusy, isDamage } from "../store/search/file.ts";
import type { Queries } from "../store/search/queries.ts";
import { openSearchIndex, type SearchIndex } from "../store/search/search-index.ts";
import { Announcer } from "../support/announcer.ts";
import { Intake } from "./intake.ts";
import { Pace } from "./pace.ts";
import { Survey } from "./survey.ts";

/** Agents write many times a second, so their changes are gathered. A question does not wait for this. */
const GATHER_MS = 3000;
const AUDIT_AFTER_MS = 60_000;
const ERASED_AT_ONCE = 30_000;
/** What is hidden is found no more. One that watches stays, and so keeps no answer waiting longer for the erasing. */
const ERASING_PATIENCE_MS = 1000;
/** After so many failures in a row, it rests until it is asked again. */
const MOST_FAILURES = 4;
const MOST_WARNINGS = 5;

/** `changes` is what may have changed, and `all` trusts no watch. */
export type Look = "changes" | "all";

/** `isHindered`: the index itself cannot be written. */
export type Standing = Coverage & { isHindered: boolean };

type Open = { index: SearchIndex; survey: Survey; intake: Intake; erasingSince: number | null };

function describe(error: unknown): string {
  if (isBusy(error)) return "another process keeps it locked";
  if (/^(SQLITE_FULL|ENOSPC|EDQUOT)/.test(codeOf(error))) return "its disk is full";
  if (/^(SQLITE_READONLY|EROFS|EACCES|EPERM)/.test(codeOf(error))) return "it or its folder is read-only";
  return reasonOf(error);
}

const nextOrAfter = (announcer: Announcer, ms: number) =>
  new Promise<void>((resolve) => {
    const settle = () => {
      clearTimeout(timer);
      stop();
      resolve();
    };
    const [timer, stop] = [setTimeout(settle, ms), announcer.listen(settle)];
  });

/** Keeps the index up to date in small steps, between which it answers. */
export class Indexer {
  readonly #path: string;
  readonly #watches: boolean;
  readonly #caughtUp = new Announcer();
  readonly #wanted = new Announcer();
  readonly #pace = new Pace();
  #waiting = 0;
  #open: Open | null = null;
  #stores: AgentStore[] = [];
  #look: Look | "what was heard" | null = null;
  #isBehind = false;
  #isWorking = false;
  #isClosed = false;
  #obstacle: string | null = null;
  #auditedAt = performance.now();
  #gathering: NodeJS.Timeout | null = null;

  constructor(path: string, watches: boolean) {
    this.#path = path;
    this.#watches = watches;
  }

  async lookAt(stores: AgentStore[], look: Look): Promise<void> {
    // What was written before the question came is heard of first.
    await nextTurn();
    await nextTurn();
    this.#stores = stores;
    this.#look = this.#look === "all" ? "all" : look;
    this.#stir();
  }

  /** Waits that long at most for the index to catch up. */
  async answer<Answer>(ask: (queries: Queries) => Answer, patienceMs: number): Promise<Answer & Standing> {
    for (let failures = 1; ; failures++) {
      if (this.#isBehind) await this.#catchUp(patienceMs);
      try {
        const open = this.#opened();
        return open.index.reading(() => ({ ...ask(open.index.queries), ...this.#coverage(open) }));
      } catch (error) {
        if (failures >= MOST_FAILURES || !this.#recover(error))
          throw new Error(`The search index ${this.#path} cannot be used: ${describe(error)}.`);
      }
    }
  }

  close(): void {
    this.#isClosed = true;
    if (this.#gathering) clearTimeout(this.#gathering);
    this.#wanted.announce();
    this.#shut("close");
  }

  async #catchUp(patienceMs: number): Promise<void> {
    this.#waiting++;
    this.#wanted.announce();
    await nextOrAfter(this.#caughtUp, patienceMs);
    this.#waiting--;
  }

  /** Lets questions in. */
  async #pause(stepBegan: number): Promise<void> {
    await nextTurn();
    const restMs = this.#pace.restAfter(performance.now() - stepBegan);
    if (restMs > 0 && this.#watches && this.#waiting === 0 && !this.#isClosed)
      await nextOrAfter(this.#wanted, restMs);
  }

  #coverage({ index, survey }: Open): Standing {
    const { count, reasons } = index.catalogue.problems();
    const warnings = [
      ...(this.#obstacle ? [this.#obstacle] : []),
      ...survey.problems().slice(0, MOST_WARNINGS),
      ...(count > 0 ? [`${plural(count, "transcript")} could not be read. ${reasons.join(" ")}`] : []),
    ];
    const indexing = this.#isBehind ? index.catalogue.progress() : null;
    return {
      complete: !indexing && warnings.length === 0,
      indexing,
      warnings,
      isHindered: this.#obstacle !== null,
    };
  }

  #stir(): void {
    this.#isBehind = true;
    this.#obstacle = null;
    if (!this.#isWorking) void this.#work();
  }

  #gather(): void {
    this.#gathering ??= setTimeout(() => {
      this.#gathering = null;
      this.#look ??= "what was heard";
      this.#stir();
    }, GATHER_MS);
  }

  #opened(): Open {
    if (this.#isClosed) throw new Error("the supervisor is stopping");
    const file = this.#open?.index.file;
    if (file && !(file.isInPlace() && file.hasOurVersion())) this.#shut("close");
    if (this.#open) return this.#open;
    const index = openSearchIndex(this.#path);
    const survey = new Survey(index, this.#watches ? () => this.#gather() : null);
    this.#open = { index, survey, intake: new Intake(index), erasingSince: null };
    if (!this.#obstacle) {
      this.#look = "all";
      this.#stir();
    }
    return this.#open;
  }

  #shut(how: "close" | "discard"): void {
    const open = this.#open;
    this.#open = null;
    open?.survey.close();
    open?.intake.close();
    open?.index.file[how]();
  }

  #rebuild(): void {
    this.#shut("discard");
    this.#opened();
  }

  /** Whether to try again. A step that failed has lost its place, so everything is looked at again. */
  #recover(error: unknown): boolean {
    const hasMoved = this.#open?.index.file.isInPlace() === false;
    try {
      this.#shut(isDamage(error) ? "discard" : "close");
    } catch {
      return false;
    }
    return hasMoved || isDamage(error) || isBusy(error);
  }

  async #work(): Promise<void> {
    this.#isWorking = true;
    await nextTurn();
    for (let [failures, rebuilds] = [0, 0]; !this.#isClosed; ) {
      try {
        const [began, open] = [performance.now(), this.#opened()];
        const isReading = !this.#look && open.survey.isDone();
        const hasWorked = this.#step(open);
        // A failure brings a new survey, whose success says nothing yet.
        if (isReading) failures = 0;
        if (!hasWorked) {
          this.#isBehind = false;
          this.#caughtUp.announce();
          // Those who waited are answered first.
          await delay(1);
          if (!this.#isBehind && !this.#tidy()) break;
        }
        await this.#pause(began);
      } catch (error) {
        if (this.#recover(error) && (isDamage(error) ? ++rebuilds : ++failures) < MOST_FAILURES) continue;
        this.#obstacle = `The search index ${this.#path} cannot be brought up to date: ${describe(error)}.`;
        break;
      }
    }
    [this.#isWorking, this.#isBehind] = [false, false];
    this.#caughtUp.announce();
  }

  /** False if there was nothing to do. */
  #step(open: Open): boolean {
    if (this.#look) this.#plan(open);
    if (open.survey.advance() || open.intake.takeBatch()) return true;
    const isLate = open.erasingSince !== null && performance.now() > open.erasingSince + ERASING_PATIENCE_MS;
    return !(this.#watches && isLate) && this.#erase(open);
  }

  /** A step that no answer waits for. False if there was none. */
  #tidy(): boolean {
    const open = this.#open;
    return open !== null && (this.#erase(open) || open.survey.advanceAudit());
  }

  #plan({ index, survey }: Open): void {
    const look = this.#look;
    this.#look = null;
    survey.setStores(this.#stores);
    survey.lookAtChanges();
    if (look === "what was heard") return;
    const isAuditDue = performance.now() > this.#auditedAt + AUDIT_AFTER_MS;
    if (look === "all") survey.lookAtAll();
    else survey.lookAtUnwatched();
    if (look !== "all" && !isAuditDue) return;
    if (look !== "all") survey.beginAudit();
    this.#auditedAt = performance.now();
    if (index.catalogue.problems().count > 0) index.writing(() => index.catalogue.retryProblems());
  }

  #erase(open: Open): boolean {
    const { passages, writing } = open.index;
    if (!passages.hasHidden()) {
      open.erasingSince = null;
      return false;
    }
    if (open.erasingSince === null && passages.isMostlyHidden()) this.#rebuild();
    else writing(() => passages.erase(ERASED_AT_ONCE));
    open.erasingSince ??= performance.now();
    return true;
  }
}
