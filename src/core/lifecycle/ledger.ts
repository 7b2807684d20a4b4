import { indexBy } from "../../protocol/collections.ts";
import { identityOf } from "../../protocol/identity.ts";
import type { ProcessIdentity, SessionRef } from "../../protocol/names.ts";
import type { Account } from "../accounting/membership.ts";
import type { MemberRecord, Records, SessionRecord } from "../accounting/records.ts";
import type { ProcessKind } from "../accounting/targets.ts";
import type { Database } from "../store/sqlite.ts";

/** Who asked for something, and why. */
export type Cause = { by: string; reason: string };

/** An ending that was decided on. It is enough for another supervisor to finish it. */
export type Intent =
  | {
      kind: "session";
      session: SessionRef;
      birth: string;
      purpose: "kill" | "sleep";
      cause: Cause;
      spare: ProcessIdentity[];
    }
  | { kind: ProcessKind; machine: string; targets: ProcessIdentity[] };

type Cached = { sessions: Map<string, SessionRecord>; members: Map<number, MemberRecord> };

/** Identities of sessions, their members and our helpers. It holds no environment and no arguments. */
export class Ledger {
  readonly #database: Database;
  readonly #cached = new Map<string, Cached>();
  /** Machines whose records are newer in memory than on disk, after a write that failed. */
  readonly #unsaved = new Set<string>();

  constructor(database: Database) {
    this.#database = database;
  }

  records(machine: string): Records {
    return this.#load(machine);
  }

  openRun(
    { machine, life, socket, name, birth = null }: SessionRef & { birth?: string | null },
    now: number,
  ): void {
    const record = { life, socket, name, birth };
    this.#save(machine, [record], [], now);
    this.#load(machine).sessions.set(life, record);
  }

  /** Remembers whatever is new in an account. Throws if that reached memory but not the disk. */
  noteSeen(machine: string, { groups }: Account, now: number): void {
    const known = this.#load(machine);
    const sessions: SessionRecord[] = [];
    const members: MemberRecord[] = [];
    const note = (process: ProcessIdentity, life: string, role: MemberRecord["role"]) => {
      const old = known.members.get(process.pid);
      if (old?.start === process.start && old.boot === process.boot && old.life === life && old.role === role)
        return;
      members.push({ ...identityOf(process), life, role });
    };
    for (const group of groups.values()) {
      const { life, socket, name, birth } = group.origin;
      const old = known.sessions.get(life);
      if (!old || old.birth !== birth || old.name !== name) sessions.push({ life, socket, name, birth });
      for (const { row } of group.members) note(row, life, "member");
      for (const { row } of group.shared) note(row, life, "shared");
    }
    for (const session of sessions) known.sessions.set(session.life, session);
    for (const member of members) known.members.set(member.pid, member);
    if (this.#database.readonly) return;

    const catchingUp = this.#unsaved.has(machine);
    if (!catchingUp && sessions.length + members.length === 0) return;
    this.#unsaved.add(machine);
    if (catchingUp) this.#save(machine, known.sessions.values(), known.members.values(), now);
    else this.#save(machine, sessions, members, now);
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
    return Number(insert.run(JSON.stringify(intent)).lastInsertRowid);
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
      .map(({ id, intent }) => ({ id, intent: JSON.parse(intent) }));
  }

  /** For the audit alone: no path that ends things deletes an entry. */
  prune(
    machine: string,
    findings: { gone: ProcessIdentity[]; ended: string[]; now: number; forgetBefore: number },
  ): void {
    const run = (sql: string, rows: object[]) => {
      const statement = this.#database.prepare(sql);
      for (const row of rows) statement.run({ ...row, machine, now: findings.now });
    };
    const known = this.#load(machine);
    const forgotten = this.#database.transaction(() => {
      run(
        "DELETE FROM ledger_processes WHERE machine = @machine AND boot = @boot AND pid = @pid AND start = @start",
        findings.gone,
      );
      run(
        "UPDATE ledger_sessions SET closed_at = @now WHERE machine = @machine AND life = @life AND closed_at IS NULL",
        findings.ended.map((life) => ({ life })),
      );
      this.#database.exec("DELETE FROM ledger_endings WHERE settled");
      return this.#database
        .prepare<[string, number], string>(
          `DELETE FROM ledger_sessions WHERE machine = ? AND closed_at < ?
           AND life NOT IN (SELECT life FROM ledger_processes WHERE life IS NOT NULL) RETURNING life`,
        )
        .pluck()
        .all(machine, findings.forgetBefore);
    })();
    for (const life of forgotten) known.sessions.delete(life);
    for (const { boot, pid, start } of findings.gone) {
      const record = known.members.get(pid);
      if (record?.start === start && record.boot === boot) known.members.delete(pid);
    }
  }

  #save(
    machine: string,
    sessions: Iterable<SessionRecord>,
    members: Iterable<MemberRecord>,
    now: number,
  ): void {
    const saveSession = this.#database.prepare(
      `INSERT INTO ledger_sessions VALUES (?, ?, ?, ?, ?, ?, NULL)
       ON CONFLICT DO UPDATE SET name = excluded.name, birth = excluded.birth`,
    );
    const saveMember = this.#database.prepare(
      "INSERT OR REPLACE INTO ledger_processes VALUES (?, ?, ?, ?, ?, ?)",
    );
    this.#database.transaction(() => {
      for (const { life, socket, name, birth } of sessions)
        saveSession.run(machine, life, socket, name, birth, now);
      for (const { boot, pid, start, role, life } of members)
        saveMember.run(machine, boot, pid, start, role, life);
    })();
  }

  #load(machine: string): Cached {
    let cached = this.#cached.get(machine);
    if (!cached) {
      const sessions = this.#database.prepare<[string], SessionRecord>(
        "SELECT life, socket, name, birth FROM ledger_sessions WHERE machine = ? ORDER BY rowid",
      );
      const members = this.#database.prepare<[string], MemberRecord>(
        "SELECT boot, pid, start, role, life FROM ledger_processes WHERE machine = ? AND role != 'helper' ORDER BY rowid",
      );
      cached = {
        sessions: indexBy(sessions.all(machine), ({ life }) => life),
        members: indexBy(members.all(machine), ({ pid }) => pid),
      };
      this.#cached.set(machine, cached);
    }
    return cached;
  }
}
