import { setTimeout as delay } from "node:timers/promises";
import type { TerminalSize } from "../core/machine/machine.ts";
import { Announcer } from "../core/support/announcer.ts";
import { classifyInput } from "../protocol/input.ts";

/** tmux has no prefix key in our sessions, so detaching takes a key of our own: Ctrl+], as in telnet. */
const DETACH_KEY = "\x1d";

/** What tmux would turn off itself if it were not killed: the other screen, mouse and focus reports, and pastes. */
const RESET =
  "\x1b[r\x1b[m\x1b[?1049l\x1b[?25h\x1b[?1l\x1b>\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?1004l\x1b[?2004l";

export const sizeNow = (): TerminalSize => ({
  cols: process.stdout.columns || 80,
  rows: process.stdout.rows || 24,
});

type Ending = "detached" | "closed" | "failed" | "gap";

/** Keys that were meant for the session must not reach the shell behind us, so we stay until they pause this long. */
const PAUSE_MS: Record<Ending, number> = { detached: 0, closed: 100, failed: 2000, gap: 2000 };

const SLOW_MS = 3000;

export const GAP = "Some of what you typed may not have arrived, so nothing after it was sent.";

/** This command's terminal, as a session gets it. */
type Lent = { show(data: string, shown: () => void): void; gap(): void; end(ending: Ending): void };

type Borrower = {
  /** Gives a promise if no more keys are to be read until that settles. */
  write(keys: string): Promise<unknown> | undefined;
  resize(size: TerminalSize): void;
  /** Null if nothing that was typed is left to deliver. */
  leave(): Promise<unknown> | null;
  close(): void;
};

/** Gives this terminal to a session until the user detaches, or that ends. */
export async function lendTerminal(
  borrow: (terminal: Lent) => Promise<Borrower>,
): Promise<{ ending: Ending; lostKeys: boolean }> {
  const { stdin, stdout } = process;
  const ended = new Announcer<Ending>();
  const outcome = ended.next();
  let lostKeys = false;
  const session = await borrow({
    show: (data, shown) => stdout.write(data, shown),
    gap() {
      lostKeys = true;
      ended.announce("gap");
    },
    end: (ending) => ended.announce(ending),
  });

  const onResize = () => session.resize(sizeNow());
  const detach = () => ended.announce("detached");
  let isRelaying = true;
  let lastKeyAt = Number.NEGATIVE_INFINITY;
  function onKeys(data: string): void {
    // Right behind a paste, the key is read together with its end.
    const detaches = data.endsWith(DETACH_KEY);
    const keys = detaches ? data.slice(0, -1) : data;
    if (classifyInput(data).typed) lastKeyAt = performance.now();
    if (isRelaying && keys) {
      const room = session.write(keys);
      if (room) stdin.pause();
      void room?.then(() => isRelaying && stdin.resume());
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
  const leaving = ending === "detached" ? session.leave() : null;
  if (!leaving) session.close();
  stdout.write(RESET);
  const explain = setTimeout(
    () => stdout.write("Still sending what you typed. Ctrl+] gives up.\r\n"),
    SLOW_MS,
  );
  await Promise.race([leaving, ended.next()]);
  clearTimeout(explain);
  session.close();
  if (lostKeys) stdout.write("Keys are no longer sent. Stop typing to return to your shell.\r\n");
  while (performance.now() - lastKeyAt < PAUSE_MS[ending]) await delay(25);
  stdin.setRawMode(false).off("data", onKeys).pause();
  return { ending, lostKeys };
}
