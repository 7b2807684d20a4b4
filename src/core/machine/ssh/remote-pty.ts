import { newId } from "../../support/ids.ts";
import { quote } from "../../support/programs.ts";
import { openLocalPty } from "../local-pty.ts";
import type { Pty, PtyListener, TerminalSize } from "../machine.ts";
import { type Opening, openChannelOn, type Slot, wentWithMaster } from "./channels.ts";
import type { SshLink } from "./link.ts";
import type { Master } from "./master.ts";
import { afterMarker, remoteCommand } from "./remote-command.ts";

/** tmux flushes its terminal as it starts, which on a busy machine takes the marker too. Then it sets modes. */
const TMUX_BEGINS = "\x1b[?";

/** A terminal on the other machine. It rides out a blip: keys are held, and it runs its command again. */
export class RemotePty implements Pty {
  pid = 0;
  readonly #link: SshLink;
  readonly #script: string;
  readonly #listener: PtyListener;
  readonly #stopListening: () => void;
  #size: TerminalSize;
  #pty: Pty | null = null;
  #held: string[] = [];
  #ended = false;

  static async open(link: SshLink, argv: string[], size: TerminalSize, listener: PtyListener): Promise<Pty> {
    const pty = new RemotePty(link, argv, size, listener);
    await pty.#connect().catch((error) => {
      pty.#ended = true;
      pty.#stopListening();
      throw error;
    });
    return pty;
  }

  private constructor(link: SshLink, argv: string[], size: TerminalSize, listener: PtyListener) {
    this.#link = link;
    this.#script = `exec ${quote(...argv)}`;
    this.#size = size;
    this.#listener = listener;
    this.#stopListening = link.changed.listen(() => {
      if (this.pid && link.state !== "up" && link.state !== "blip") this.#end(false);
    });
  }

  write(data: string): void {
    if (this.#pty) this.#pty.write(data);
    else if (!this.#ended) this.#held.push(data);
  }

  resize(size: TerminalSize): void {
    this.#size = size;
    this.#pty?.resize(size);
  }

  kill(): void {
    this.#end(false);
  }

  async #connect(): Promise<void> {
    const pty = await openChannelOn<Pty>(this.#link, "terminal", (slot) => this.#spawn(slot));
    if (this.#ended) return void pty.kill();
    this.#pty = pty;
    this.pid = pty.pid;
    pty.resize(this.#size);
    for (const data of this.#held.splice(0)) pty.write(data);
  }

  #spawn({ master, release, overdue }: Slot): Promise<Opening<Pty>> {
    return new Promise((resolve) => {
      const marker = newId();
      let hasOpened = false;
      const take = (text: string) => {
        // The marker alone is too early: that flush could still take the keys that were held.
        if (!text) return;
        hasOpened = true;
        resolve({ channel: pty });
        if (!this.#ended) this.#listener.data(text);
      };
      const listener: PtyListener = {
        data: afterMarker(marker, take, TMUX_BEGINS),
        exit: (cleanly) => {
          stopListening();
          release();
          if (hasOpened) void this.#exited(master, cleanly);
          else resolve({ cause: "The machine did not open a terminal." });
        },
      };
      const argv = master.channelArgv("terminal", remoteCommand(marker, this.#script));
      const pty = openLocalPty(argv, this.#size, listener, master.environment);
      const stopListening = master.onClose(() => pty.kill());
      overdue.addEventListener("abort", () => pty.kill());
    });
  }

  async #exited(master: Master, cleanly: boolean): Promise<void> {
    this.#pty = null;
    if (this.#ended) return;
    if (cleanly || !(await wentWithMaster(master))) this.#end(cleanly);
    else if (!this.#ended) await this.#connect().catch(() => this.#end(false));
  }

  #end(cleanly: boolean): void {
    if (this.#ended) return;
    this.#ended = true;
    this.#stopListening();
    this.#pty?.kill();
    queueMicrotask(() => this.#listener.exit(cleanly));
  }
}
