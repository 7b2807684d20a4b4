import type { RunId } from "../../protocol/names.ts";
import { newId } from "../support/ids.ts";

/**
 * Tells one run of one tmux session from every other. Adopting or restarting a session gives it a new `run`,
 * and leaves the rest, which is null for as long as tmux has not told it.
 */
export type SessionKey = {
  run: RunId;
  serverPid: number | null;
  /** tmux's own, such as `$3`. Ids start again with a new server. */
  id: string | null;
  createdAt: number | null;
};

type InTmux = Omit<SessionKey, "run">;

export const UNLISTED: InTmux = { serverPid: null, id: null, createdAt: null };

export const keyOf = ({ run, serverPid, id, createdAt }: SessionKey): SessionKey => ({
  run,
  serverPid,
  id,
  createdAt,
});

/** What tmux prints for `IDENTITY_FORMAT` in that session. The ledger stores it in the same form. */
export const identityText = ({ serverPid, id, createdAt }: InTmux): string =>
  `${serverPid}.${id}.${createdAt === null ? "" : createdAt / 1000}`;

export const IDENTITY_FORMAT = "#{pid}.#{session_id}.#{session_created}";

export function parseIdentity(text: string | null): InTmux {
  const [serverPid, id, created] = text?.split(".") ?? [];
  return id
    ? { serverPid: Number(serverPid), id, createdAt: created ? Number(created) * 1000 : null }
    : UNLISTED;
}

/** Whether both are runs of one tmux session. */
export const isSameSession = (one: InTmux, other: InTmux): boolean =>
  one.id !== null &&
  one.id === other.id &&
  one.serverPid === other.serverPid &&
  one.createdAt === other.createdAt;

/** A session without a stamp has one run, which is named after it. */
export const unstampedRun = (session: InTmux): RunId => identityText(session) as RunId;

export const newRun = (): RunId => newId() as RunId;
