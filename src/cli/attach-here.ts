import { setTimeout as delay } from "node:timers/promises";
import { isReachable } from "../core/machine/link.ts";
import { LocalMachine } from "../core/machine/local.ts";
import type { Machine, TerminalSize } from "../core/machine/machine.ts";
import { Tmux } from "../core/machine/tmux/tmux.ts";
import { Announcer } from "../core/support/announcer.ts";
import { Viewer } from "../core/terminals/viewer.ts";
import { Visit } from "../core/terminals/visit.ts";
import { findSession, isRunning, type TmuxSession } from "../core/tmux/session.ts";
import { classifyInput } from "../protocol/input.ts";
import type { SessionRef } from "../protocol/names.ts";
import { earlyLogin } from "./early-login.ts";
import { logIn } from "./own-machine.ts";

/** tmux has no prefix key in our sessions, so detaching takes a key of our own: Ctrl+], as in telnet. */
const DETACH_KEY = "\x1d";

/** What tmux would turn off itself if it were not killed: the other screen, mouse and focus reports, and pastes. */
const RESET =
  "\x1b[r\x1b[m\x1b[?1049l\x1b[?25h\x1b[?1l\x1b>\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?1004l\x1b[?2004l";

const sizeNow = (): TerminalSize => ({ cols: process.stdout.columns || 80, rows: process.stdout.rows || 24 });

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

type Ending = "detached" | "closed" | "failed" | "gap";

/** Keys that were meant for the session must not reach the shell behind us, so we stay until they pause this long. */
const PAUSE_MS: Record<Ending, number> = { detached: 0, closed: 100, failed: 2000, gap: 2000 };

const SLOW_MS = 3000;

const GAP = "Some of what you typed may not have arrived, so nothing after it was sent.";

async function relayTerminal(
  tmux: Tmux,
  session: TmuxSession,
  ref: SessionRef,
): Promise<{ ending: Ending; lostKeys: boolean }> {
  const { stdin, stdout } = process;
  const ended = new Announcer<Ending>();
  const outcome = ended.next();
  let lostKeys = false;
  const visit = new Visit(tmux, session);
  const viewer = new Viewer(ref, sizeNow(), tmux, {
    output: (data) => stdout.write(data, () => viewer.acknowledge(data.length)),
    gap() {
      lostKeys = true;
      ended.announce("gap");
    },
    closed: () => {},
  });
  // Setting a size makes it manual for good, which would break the program that another's session belongs to.
  const resize = session.stamp !== null;
  const listener = viewer.listener((cleanly) => ended.announce(cleanly ? "closed" : "failed"));
  viewer.connect(session, await tmux.attach(session, { ...viewer.size, resize }, listener));

  const onResize = () => {
    viewer.resize(sizeNow());
    if (resize) tmux.resize(session, viewer.size).catch(() => {});
  };
  const detach = () => ended.announce("detached");
  let isRelaying = true;
  let lastKeyAt = Number.NEGATIVE_INFINITY;
  function onKeys(data: string): void {
    // Right behind a paste, the key is read together with its end.
    const detaches = data.endsWith(DETACH_KEY);
    const keys = detaches ? data.slice(0, -1) : data;
    if (classifyInput(data).typed) lastKeyAt = performance.now();
    if (isRelaying && keys) {
      if (classifyInput(keys).typed) visit.typed(keys);
      const settled = viewer.write(keys);
      if (viewer.input.isCrowded) {
        stdin.pause();
        void settled.then(() => isRelaying && stdin.resume());
      }
    }
    if (detaches) detach();
  }
  stdout.on("resize", onResize);
  stdin
    .setRawMode(true)
    .setEncoding("utf8")
    .on("data", onKeys)
    .on("end", detach)
    .on("error", detach)
    .resume();
  process.on("SIGTERM", detach).on("SIGHUP", detach);

  const ending = await outcome;
  isRelaying = false;
  stdin.resume();
  stdout.off("resize", onResize);
  const leaving = ending === "detached" ? viewer.leave() : null;
  if (!leaving) viewer.close(null);
  stdout.write(RESET);
  const explain = setTimeout(
    () => stdout.write("Still sending what you typed. Ctrl+] gives up.\r\n"),
    SLOW_MS,
  );
  await Promise.race([leaving, ended.next()]);
  clearTimeout(explain);
  viewer.close(null);
  if (lostKeys) stdout.write("Keys are no longer sent. Stop typing to return to your shell.\r\n");
  while (performance.now() - lastKeyAt < PAUSE_MS[ending]) await delay(25);
  stdin.setRawMode(false).off("data", onKeys).pause();
  if (ending === "detached" && !lostKeys) await visit.end();
  return { ending, lostKeys };
}

/** Returns how it ended, as a sentence. */
export async function attachHere(ref: SessionRef, host: string | undefined): Promise<string> {
  const machine = await reach(ref, host);
  try {
    const find = async () => findSession(await machine.listSockets(), ref);
    const session = await find();
    if (!session || !isRunning(session))
      throw new Error(`${ref.name} is not running. Run "moorage wake ${ref.name}" first.`);
    const { ending, lostKeys } = await relayTerminal(new Tmux(machine), session, ref);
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
