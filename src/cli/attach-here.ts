import { isReachable } from "../core/machine/link.ts";
import { LocalMachine } from "../core/machine/local.ts";
import type { Machine } from "../core/machine/machine.ts";
import { Tmux } from "../core/machine/tmux/tmux.ts";
import { Viewer } from "../core/terminals/viewer.ts";
import { Visit } from "../core/terminals/visit.ts";
import { findSession, isRunning, type TmuxSession } from "../core/tmux/session.ts";
import { classifyInput } from "../protocol/input.ts";
import type { SessionRef } from "../protocol/names.ts";
import { earlyLogin } from "./early-login.ts";
import { GAP, lendTerminal, sizeNow } from "./lend-terminal.ts";
import { logIn } from "./own-machine.ts";

/** A machine of this command's own, so that it holds no lock and needs no supervisor while it is attached. */
async function reach(ref: SessionRef, host: string | undefined): Promise<Machine> {
  if (host === undefined) return new LocalMachine(process.env);
  const early = earlyLogin();
  const machine = early?.ok ? early.machine : await logIn(host);
  if (machine.id !== ref.machine) {
    machine.dispose();
    throw new Error(`${host} no longer leads to ${ref.machine}.`);
  }
  machine.link.keep(true);
  return machine;
}

async function visitSession(tmux: Tmux, session: TmuxSession, ref: SessionRef) {
  const visit = new Visit(tmux, session);
  const outcome = await lendTerminal(async (terminal) => {
    const viewer = new Viewer(ref, sizeNow(), tmux, {
      output: (data) => terminal.show(data, () => viewer.acknowledge(data.length)),
      gap: terminal.gap,
      closed: () => {},
    });
    // Setting a size makes it manual for good, which would break the program that another's session belongs to.
    const resize = session.stamp !== null;
    const listener = viewer.listener((cleanly) => terminal.end(cleanly ? "closed" : "failed"));
    viewer.connect(
      session,
      await tmux.attach(session, { ...viewer.size, resize, ...(resize && { scheme: null }) }, listener),
    );
    return {
      write(keys) {
        if (classifyInput(keys).typed) visit.typed(keys);
        const settled = viewer.write(keys);
        return viewer.input.isCrowded ? settled : undefined;
      },
      resize(size) {
        viewer.resize(size);
        if (resize) tmux.resize(session, size).catch(() => {});
      },
      leave: () => viewer.leave(),
      close: () => viewer.close(null),
    };
  });
  if (outcome.ending === "detached" && !outcome.lostKeys) await visit.end();
  return outcome;
}

/** Returns how it ended, as a sentence. */
export async function attachHere(ref: SessionRef, host: string | undefined): Promise<string> {
  const machine = await reach(ref, host);
  try {
    const find = async () => findSession(await machine.listSockets(), ref);
    const session = await find();
    if (!session || !isRunning(session))
      throw new Error(`${ref.name} is not running. Run "moorage wake ${ref.name}" first.`);
    const { ending, lostKeys } = await visitSession(new Tmux(machine), session, ref);
    if (lostKeys) throw new Error(`${GAP} Attach to ${ref.name} again, and check what it has.`);
    if (ending === "detached") return `Detached from ${ref.name}, which goes on running.`;
    if (!isReachable(machine)) throw new Error(machine.link.reason ?? "The link was lost.");
    if (!(await find())) return `${ref.name} has ended.`;
    if (ending === "failed")
      throw new Error(
        `tmux could not stay attached to ${ref.name}, which goes on running. See "moorage doctor".`,
      );
    return `Detached from ${ref.name} by another program.`;
  } finally {
    machine.dispose();
  }
}
