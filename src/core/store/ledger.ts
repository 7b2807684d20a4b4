import { indexBy } from "../../protocol/collections.ts";
import { identityOf } from "../../protocol/identity.ts";
import type { ProcessIdentity, RunId, SessionRef, Socket } from "../../protocol/names.ts";
import type { Database } from "../store/sqlite.ts";
import type { Clock } from "../support/clock.ts";
import { identityText, keyOf, parseIdentity, type SessionKey } from "../tmux/session-key.ts";

/** A session that was started or seen. `isOurs`: this profile started or adopted it. */
export type SessionRecord = SessionKey & { socket: Socket; name: string; isOurs: boolean };

/**
 * `shared`: a shared service, or a process that was seen below one. `served`: it was seen to serve others.
 * `reached`: it was seen with a TCP client elsewhere.
 */
export type MemberRecord = ProcessIdentity & { run: RunId; role: "member" | "reached" | "served" | "shared" };

/** What the ledger knows of one machine. A member's entry counts only if the rest of its identity matches too. */
export type Records = {
  /** The id in the stamps of our sessions. */
  profile: string;
  sessions: ReadonlyMap<RunId, SessionRecord>;
  members: ReadonlyMap<number, MemberRecord>;
};

type Seen = { origin: SessionRecord } & Record<
  "members" | "shared",
  { row: ProcessIdentity; role: MemberRecord["role"] }[]
>;

/** Who asked for something, and why. */
export type Cause = { by: string; reason: string };

/** Whoever finishes an ending signals only its targets and what they forked, and nothing below `spare`. */
type Written = { at: number; targets: ProcessIdentity[]; spare: ProcessIdentity[] };

export type SessionIntent = Written & {
  kind: "session";
  session: SessionRef;
  key: SessionKey;
  purpose: "kill" | "sleep";
  cause: Cause;
};

export type ProcessIntent = Written & { kind: "strays" | "members"; machine: string };

/** An outside agent with its helpers. Its node was stored before this. */
export type ImportIntent = Written & { kind: "import"; machine: string; agent: ProcessIdentity };

/** An ending that was decided on. It is enough for another supervisor to finish it. */
export type Intent = SessionIntent | ProcessIntent | ImportIntent;

const recordOf = (session: SessionRecord): SessionRecord => ({
  ...keyOf(session),
  socket: session.socket,
  name: session.name,
  isOurs: session.isOurs,
});

/** On the disk, a run is `life`, and the rest of its key is `birth`. */
function intentText(intent: Intent): string {
  if (intent.kind !== "session") return JSON.stringify(intent);
  const {
    session: { run, ...session },
    key,
    ...rest
  } = intent;
  return JSON.stringify({ ...rest, session: { ...session, life: run }, birth: identityText(key) });
}

function parseIntent(text: string): Intent {
  const { birth, ...intent } = JSON.parse(text);
  if (intent.kind !== "session") return intent;
  const { life: run, ...session } = intent.session;
  return { ...intent, session: { ...session, run }, key: { run, ...parseIdentity(birth) } };
}

type Cached = { profile: string; sessions: Map<RunId, SessionRecord>; members: Map<number, MemberRecord> };

/** How long a session's name is remembered, in case a stray of it turns up. */
const REMEMBER_ENDED_MS = 30 * 24 * 3600_000;

/** Identities of sessions, their members and our helpers. It holds no environment and no arguments. */
export class Ledger {
  readonly #database: Database;
  readonly #profile: string;
  readonly #clock: Clock;
  readonly #cached = new Map<string, Cached>();
  /** Machines whose records are newer in memory than on disk, after a write that failed. */
  readonly #unsaved = new Set<string>();

  constructor(database: Database, profile: string, clock: Clock) {
    this.#profile = profile;
    this.#clock = clock;
    this.#database = database;
  }

  records(machine: string): Records {
    return this.#load(machine);
  }

  openRun(machine: string, session: Omit<SessionRecord, "isOurs">): void {
    const record = recordOf({ ...session, isOurs: true });
    this.#save(machine, [record], []);
    this.#load(machine).sessions.set(session.run, record);
  }

  /** Remembers whatever is new in a process table. Throws if that reached memory but not the disk. */
  noteSeen(machine: string, groups: Iterable<Seen>): void {
    const known = this.#load(machine);
    const sessions: SessionRecord[] = [];
    const members: MemberRecord[] = [];
    const note = (process: ProcessIdentity, run: RunId, role: MemberRecord["role"]) => {
      const old = known.members.get(process.pid);
      if (old?.start === process.start && old.boot === process.boot && old.run === run && old.role === role)
        return;
      members.push({ ...identityOf(process), run, role });
    };
    for (const group of groups) {
      const { run, name, isOurs } = group.origin;
      const old = known.sessions.get(run);
      if (
        !old ||
        identityText(old) !== identityText(group.origin) ||
        old.name !== name ||
        old.isOurs !== isOurs
      )
        sessions.push(recordOf(group.origin));
      for (const { row, role } of [...group.members, ...group.shared]) note(row, run, role);
    }
    for (const session of sessions) known.sessions.set(session.run, session);
    for (const member of members) known.members.set(member.pid, member);
    if (this.#database.readonly) return;

    const catchingUp = this.#unsaved.has(machine);
    if (!catchingUp && sessions.length + members.length === 0) return;
    this.#unsaved.add(machine);
    if (catchingUp) this.#save(machine, known.sessions.values(), known.members.values());
    else this.#save(machine, sessions, members);
    this.#unsaved.delete(machine);
  }

  addHelper(machine: string, helper: ProcessIdentity): void {
    this.#database
      .prepare(
        "INSERT OR REPLACE INTO ledger_processes VALUES (@machine, @boot, @pid, @start, 'helper', NULL)",
      )
      .run({ machine, ...identityOf(helper) });
  }

  processes(machine: string): (ProcessIdentity & { role: MemberRecord["role"] | "helper" })[] {
    return this.#database
      .prepare<[string], ProcessIdentity & { role: "helper" }>(
        "SELECT boot, pid, start, role FROM ledger_processes WHERE machine = ?",
      )
      .all(machine);
  }

  /** Returns the ending's id. It is on the disk when this returns. */
  beginEnding(intent: Intent): number {
    const insert = this.#database.prepare("INSERT INTO ledger_endings (intent) VALUES (?)");
    return Number(insert.run(intentText(intent)).lastInsertRowid);
  }

  settleEnding(id: number): void {
    this.#database.prepare("UPDATE ledger_endings SET settled = 1 WHERE id = ?").run(id);
  }

  isUnsettled(id: number): boolean {
    return Boolean(
      this.#database.prepare("SELECT 1 FROM ledger_endings WHERE id = ? AND NOT settled").get(id),
    );
  }

  unsettledEndings(): { id: number; intent: Intent }[] {
    return this.#database
      .prepare<[], { id: number; intent: string }>("SELECT id, intent FROM ledger_endings WHERE NOT settled")
      .all()
      .map(({ id, intent }) => ({ id, intent: parseIntent(intent) }));
  }

  /** For the audit alone: no path that ends things deletes an entry. */
  prune(machine: string, findings: { gone: ProcessIdentity[]; ended: RunId[] }): void {
    const now = this.#clock.now();
    const forEach = (sql: string, rows: object[]) => {
      const statement = this.#database.prepare(sql);
      for (const row of rows) statement.run({ ...row, machine, now });
    };
    const known = this.#load(machine);
    const forgotten = this.#database.transaction(() => {
      forEach(
        "DELETE FROM ledger_processes WHERE machine = @machine AND boot = @boot AND pid = @pid AND start = @start",
        findings.gone,
      );
      forEach(
        "UPDATE ledger_sessions SET closed_at = @now WHERE machine = @machine AND life = @run AND closed_at IS NULL",
        findings.ended.map((run) => ({ run })),
      );
      this.#database.exec("DELETE FROM ledger_endings WHERE settled");
      return this.#database
        .prepare<[string, number], RunId>(
          `DELETE FROM ledger_sessions WHERE machine = ? AND closed_at < ?
           AND life NOT IN (SELECT life FROM ledger_processes WHERE life IS NOT NULL) RETURNING life`,
        )
        .pluck()
        .all(machine, now - REMEMBER_ENDED_MS);
    })();
    for (const run of forgotten) known.sessions.delete(run);
    for (const { boot, pid, start } of findings.gone) {
      const record = known.members.get(pid);
      if (record?.start === start && record.boot === boot) known.members.delete(pid);
    }
  }

  #save(machine: string, sessions: Iterable<SessionRecord>, members: Iterable<MemberRecord>): void {
    const saveSession = this.#database.prepare(
      `INSERT INTO ledger_sessions VALUES (?, ?, ?, ?, ?, ?, NULL, ?)
       ON CONFLICT DO UPDATE SET name = excluded.name, birth = excluded.birth, ours = excluded.ours`,
    );
    const saveMember = this.#database.prepare(
      "INSERT OR REPLACE INTO ledger_processes VALUES (?, ?, ?, ?, ?, ?)",
    );
    this.#database.transaction(() => {
      for (const session of sessions) {
        const identity = session.id === null ? null : identityText(session);
        saveSession.run(
          machine,
          session.run,
          session.socket,
          session.name,
          identity,
          this.#clock.now(),
          Number(session.isOurs),
        );
      }
      for (const { boot, pid, start, role, run } of members)
        saveMember.run(machine, boot, pid, start, role, run);
    })();
  }

  #load(machine: string): Cached {
    let cached = this.#cached.get(machine);
    if (!cached) {
      const sessions = this.#database.prepare<
        [string],
        Omit<SessionRef, "machine"> & { birth: string | null; ours: number }
      >(
        "SELECT life AS run, socket, name, birth, ours FROM ledger_sessions WHERE machine = ? ORDER BY rowid",
      );
      const members = this.#database.prepare<[string], MemberRecord>(
        "SELECT boot, pid, start, role, life AS run FROM ledger_processes WHERE machine = ? AND role != 'helper' ORDER BY rowid",
      );
      cached = {
        profile: this.#profile,
        sessions: indexBy(
          sessions
            .all(machine)
            .map(({ birth, ours, ...row }) => ({ ...row, ...parseIdentity(birth), isOurs: ours === 1 })),
          ({ run }) => run,
        ),
        members: indexBy(members.all(machine), ({ pid }) => pid),
      };
      this.#cached.set(machine, cached);
    }
    return cached;
  }
}
