import type { Tmux } from "../machine/tmux/tmux.ts";
import { quote } from "../support/programs.ts";
import { exactId, type TmuxCommand } from "../tmux/command.ts";
import type { TmuxSession } from "../tmux/session.ts";

const ESC = "\x1b";
/** These together fit in one message to tmux. */
const MOST = { bytes: 32, atOnce: 40 };
/** What tmux spells differently for each program. */
const NAMED = new Map<string, string>(
  Object.entries({ A: "Up", B: "Down", C: "Right", D: "Left", H: "Home", F: "End", Z: "BTab" }).flatMap(
    ([letter, name]) => ["[", "O"].map((kind) => [`${ESC}${kind}${letter}`, name] as const),
  ),
);

/** As `send-keys` takes it. Null for what only a client of tmux can pass on, such as a paste. */
export function keyWords(data: string): string[] | null {
  const [name, bytes] = [NAMED.get(data), Buffer.from(data)];
  if (name) return [name];
  const isPlain = data.includes(ESC) ? data.length <= 2 : bytes.length <= MOST.bytes;
  return isPlain ? ["-H", ...[...bytes].map((byte) => byte.toString(16))] : null;
}

/** Keys for a session whose client is paused. A new client could open only once the link has drained. */
export class Detour {
  readonly #tmux: Tmux;
  #last: Promise<boolean> | null = null;
  #unsent: TmuxCommand[] | null = null;

  constructor(tmux: Tmux) {
    this.#tmux = tmux;
  }

  /** In order. False if it, or a key before it, may not have arrived. */
  press(session: TmuxSession, words: string[]): Promise<boolean> {
    const target = exactId(session);
    const key = ["send-keys", "-t", target, ...words];
    if (this.#last && this.#unsent && this.#unsent.length < MOST.atOnce) {
      this.#unsent.push(key);
      return this.#last;
    }
    const cancel = quote("send-keys", "-t", target, "-X", "cancel");
    const commands = [["if-shell", "-F", "-t", target, "#{pane_in_mode}", cancel], key];
    this.#unsent = commands;
    const arrived = this.after(() => {
      if (this.#unsent === commands) this.#unsent = null;
      return this.#tmux.withinUrgently(session, commands);
    });
    this.#last = arrived;
    void arrived.then(() => {
      if (this.#last === arrived) this.#last = null;
    });
    return arrived;
  }

  /** So that nothing overtakes those keys. */
  after(write: () => Promise<boolean>): Promise<boolean> {
    return this.#last ? this.#last.then((arrived) => arrived && write()) : write();
  }
}
