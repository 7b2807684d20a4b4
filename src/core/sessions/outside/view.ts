import { identityOf } from "../../../protocol/identity.ts";
import type { Outsider } from "../../../protocol/outside.ts";
import { gistOf } from "../../accounting/gist.ts";
import { displayCommand } from "../../accounting/mask.ts";
import { memoryOf } from "../../accounting/totals.ts";
import { hostOf } from "../../agents/outside/hosts.ts";
import { shellWithSequel } from "../../agents/outside/sequel.ts";
import { jobOf } from "./jobs.ts";
import type { Surveyed } from "./survey.ts";

/** All that is known of an outsider when it is judged. */
export type OutsideView = Readonly<{
  facts: Omit<Outsider, "importable" | "reason">;
  /** It takes its prompts from a program, and not from a person at a terminal. */
  isDriven: boolean;
  isApart: boolean;
  /** It has its terminal, and is not suspended. */
  isInFront: boolean;
  uninspected: string | null;
  pending: string | null;
  job: string | null;
  hasDraft: boolean;
  /** A shell that has more to do once it ends. */
  sequel: string | null;
  /** Its flags widen its permissions, and neither a screen nor a transcript can tell whether that still holds. */
  isModeUnknown: boolean;
  neverResumable: string | null;
  unresumable: string | null;
}>;

const MODE_FLAG = /^--?(.*permission|approval-mode|yolo|y$)/;

export function viewOf(
  { tree, table, folder, agent, isApart, guest, failure }: Surveyed,
  now: number,
): OutsideView {
  const { kind, row } = tree;
  const { running, sight, idleMs = null } = agent ?? {};
  const host = hostOf(tree);
  const shows = running?.screen.sight?.shows;
  return {
    facts: {
      ...identityOf(row),
      kind,
      agent: tree.agent.name,
      label: tree.agent.label,
      task: gistOf(kind === "job" && !agent ? displayCommand(row) : agent?.task),
      folder,
      where: sight ? `tmux session ${sight.session}` : host.name,
      turn: agent?.turn ?? "unknown",
      conversation: running?.conversation ?? null,
      lastActiveAt: idleMs === null ? null : now - idleMs,
      memoryBytes: memoryOf(tree.rows),
      isScreenSeen: shows !== undefined,
      hasShell: host.hasShell,
    },
    isDriven: host.isDriver || !agent?.terminal,
    isApart,
    isInFront: !row.stopped && row.groupId === row.frontGroupId,
    uninspected: failure,
    pending: running?.pending ?? null,
    job: running ? (jobOf(tree, table, running) ?? (guest && `A command is running in it: ${guest}.`)) : null,
    hasDraft: shows === "a draft",
    sequel: shellWithSequel(tree),
    isModeUnknown: Boolean(
      !shows &&
        running?.isFresh &&
        !agent?.task &&
        running.process?.args.some((word) => MODE_FLAG.test(word)),
    ),
    neverResumable: running?.whyNeverResumable() ?? null,
    unresumable: running?.presence.unresumable ?? null,
  };
}
