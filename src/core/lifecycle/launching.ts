import type { SessionRef } from "../../protocol/names.ts";
import { executableOf, isInteractiveShell, programOf } from "../accounting/programs.ts";
import { shellOf } from "../accounting/terminal-shell.ts";
import type { ProcessRow } from "../machine/snapshot.ts";
import { readsKeys } from "../machine/terminal-device.ts";
import type { MachineHandle } from "../sessions/handle.ts";
import { CHEAP } from "../sessions/observer.ts";
import { pollUntil } from "../support/clock.ts";
import { isBootstrap } from "../tmux/launch.ts";
import { isLauncher, launchLine } from "../tmux/launcher.ts";
import type { Pane } from "../tmux/session.ts";

/** Most profiles are done by then, and no process table is needed. */
const LOOK_EVERY_MS = 500;
/** How long a program that a profile has started is given to come up with a shell. */
const TAKEN_OVER_MS = 4000;

const MULTIPLEXER = /^(tmux|screen|zellij|byobu)/;

export class ProfileTookOver extends Error {}

/** For a session whose shell has come to its command. */
export const whyMissing = ({ observer }: MachineHandle, ref: SessionRef, program = "such command") =>
  observer.sessionOf(ref)?.panes.some(({ lacksCommand }) => lacksCommand)
    ? `Your shell finds no ${program}.`
    : null;

/** What a pane is doing whose shell has not come to its command. */
function stateOf(rows: ProcessRow[], panePid: number): { prompt?: ProcessRow; intruder?: ProcessRow } {
  const shell = shellOf(rows, panePid);
  const inFront = rows.filter(({ groupId }) => groupId === shell?.frontGroupId);
  const multiplexer = inFront.find((row) => MULTIPLEXER.test(executableOf(row)));
  if (!shell || multiplexer) return { intruder: multiplexer };
  const prompt = inFront.find(isInteractiveShell);
  if (prompt) return { prompt };
  const isShellsOwn = isLauncher(shell.argv) || isBootstrap(shell.argv) || isInteractiveShell(shell);
  return isShellsOwn ? {} : { intruder: shell };
}

/**
 * Waits until every pane's shell has come to its command. Where a profile has started another shell, which knows nothing
 * of that, the command is typed at its prompt. False if a profile is still at work when the time is up.
 */
export function awaitLaunch(
  { machine, observer, tmux }: MachineHandle,
  ref: SessionRef,
  timeoutMs: number,
): Promise<boolean> {
  const typedAt = new Set<number>();
  const firstSeenAt = new Map<number, number>();
  let lookedAt = performance.now();
  function hasLasted({ pid }: ProcessRow): boolean {
    const since = firstSeenAt.get(pid) ?? lookedAt;
    firstSeenAt.set(pid, since);
    return lookedAt - since > TAKEN_OVER_MS;
  }
  /** A wrapper discards what was typed before it has taken the pane's terminal, which may be after its shell is up. */
  const takesKeys = async (pane: Pane, prompt: ProcessRow) =>
    shellOf(observer.membersOf(ref.run), pane.pid)?.pid === pane.pid ||
    hasLasted(prompt) ||
    (await readsKeys(machine, pane.tty));
  return pollUntil(
    async () => {
      const session = await observer.find(ref);
      const waiting = session?.panes.filter(({ isLaunching }) => isLaunching) ?? [];
      if (!session || waiting.length === 0) return true;
      if (performance.now() - lookedAt < LOOK_EVERY_MS) return false;
      await observer.observe(CHEAP);
      lookedAt = performance.now();
      // A command that has begun since may itself be a shell.
      for (const pane of (await observer.find(ref))?.panes.filter(({ isLaunching }) => isLaunching) ?? []) {
        const { prompt, intruder } = stateOf(observer.membersOf(ref.run), pane.pid);
        if (prompt && !typedAt.has(pane.pid) && (await takesKeys(pane, prompt))) {
          typedAt.add(pane.pid);
          await tmux.typeLine(session, pane, ` ${launchLine(executableOf(prompt))}`);
        }
        if (intruder && hasLasted(intruder))
          throw new ProfileTookOver(
            `Your shell's profile starts ${programOf(intruder)}, so the shell never came to the command. Have it skip that when MOORAGE_RUN is set.`,
          );
      }
      return false;
    },
    timeoutMs,
    50,
  );
}
