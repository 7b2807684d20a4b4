import type { ProcessIdentity, Socket } from "../../protocol/names.ts";

/** A session that was started or seen. `birth` is null until tmux has listed it. */
export type SessionRecord = { life: string; socket: Socket; name: string; birth: string | null };

/** `shared`: a shared service, or a process that was seen below one. */
export type MemberRecord = ProcessIdentity & { life: string; role: "member" | "shared" };

/** What the ledger knows of one machine. */
export type Records = {
  /** By life. */
  sessions: ReadonlyMap<string, SessionRecord>;
  /** By pid. An entry counts only if the rest of the identity matches too. */
  members: ReadonlyMap<number, MemberRecord>;
};
