import { newId } from "../../support/ids.ts";
import { quote } from "../../support/programs.ts";
import { openLocalPty } from "../local-pty.ts";
import type { Pty, PtyListener, TerminalSize } from "../machine.ts";
import { type Opening, openChannelOn, type Slot, wentWithMaster } from "./channels.ts";
import { ConfirmedWrites } from "./confirmed-writes.ts";
import type { SshLink } from "./link.ts";
import type { Master } from "./master.ts";
import { afterMarker, remoteCommand } from "./remote-command.ts";

/** tmux flushes its terminal as it starts, which on a busy machine takes the marker too. Then it sets modes. */
const TMUX_BEGINS = "\x1b[?";

/** After this much output, the link is asked whether it keeps up. */
const BURST_LENGTH = 6 * 1024;

/** A terminal on the other machine. It rides out a blip: it runs its command again, and later keys wait for that. */
export class RemotePty implements Pty {
  pid = 0;
  readonly #link: SshLink;
  readonly #script: string;
  readonly #listener: PtyListener;
  readonly #stopListening: () => void;
  #size: TerminalSize;
  #pty: Pty | null = null;
  readonly #writes = new ConfirmedWrites();
  #ended = false;
  #isPaused = false;
  /** Channels that we closed to pause. Their exit is not this terminal's. */
  readonly #paused = new WeakSet<Pty>();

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

  write(data: string): Promise<boolean> {
    return this.#ended ? Promise.resolve(false) : this.#writes.write(data);
  }

  resize(size: TerminalSize): void {
    this.#size = size;
    this.#pty?.resize(size);
  }

  kill(): void {
    this.#end(false);
  }

  async pause(): Promise<void> {
    const pty = this.#pty;
    if (!pty) return;
    this.#isPaused = true;
    this.#paused.add(pty);
    this.#letGo(pty);
    pty.kill();
    await (await this.#link.main()).heartbeat.echo();
  }

  resume(): void {
    if (this.#isPaused && !this.#ended) this.#connect().catch(() => this.#end(false));
    this.#isPaused = false;
  }

  async #connect(): Promise<void> {
    const channel = await openChannelOn(this.#link, "terminal", (slot) => this.#spawn(slot));
    const { pty } = channel;
    if (this.#ended) return void pty.kill();
    this.#pty = pty;
    this.pid = pty.pid;
    pty.resize(this.#size);
    this.#writes.connect(channel);
  }

  #spawn({ master, release, overdue }: Slot): Promise<Opening<{ pty: Pty; master: Master }>> {
    return new Promise((resolve) => {
      const marker = newId();
      const { heartbeat } = master;
      let hasOpened = false;
      let burst = 0;
      const take = (text: string) => {
        // The marker alone is too early: that flush could still take the keys that were held.
        if (!text) return;
        hasOpened = true;
        resolve({ channel: { pty, master } });
        heartbeat.hear();
        if (this.#ended || this.#paused.has(pty)) return;
        this.#listener.data(text);
        burst += text.length;
        const lateMs = burst > BURST_LENGTH ? heartbeat.lateMs() : 0;
        if (lateMs > 0) this.#listener.congested?.({ length: burst, lateMs });
      };
      const listener = {
        data: afterMarker(marker, take, TMUX_BEGINS),
        exit: (cleanly: boolean) => {
          stopListening();
          stopCounting();
          release();
          if (burst > BURST_LENGTH) heartbeat.expectDiscards();
          if (this.#paused.has(pty)) return;
          if (hasOpened) void this.#exited(pty, master, cleanly);
          else resolve({ cause: "The machine did not open a terminal." });
        },
      };
      const argv = master.channelArgv("terminal", remoteCommand(marker, this.#script));
      const pty = openLocalPty(argv, this.#size, listener, master.environment);
      const stopListening = master.onClose(() => {
        this.#letGo(pty);
        pty.kill();
      });
      const stopCounting = heartbeat.keptUp.listen(() => {
        burst = 0;
      });
      overdue.addEventListener("abort", () => pty.kill());
    });
  }

  #letGo(pty: Pty): void {
    if (this.#pty !== pty) return;
    this.#pty = null;
    this.#writes.disconnect();
    this.#listener.interrupted();
  }

  async #exited(pty: Pty, master: Master, cleanly: boolean): Promise<void> {
    // The exit that a key has caused comes back sooner than that key's two echoes.
    if (cleanly) await this.#writes.confirming;
    this.#letGo(pty);
    if (this.#ended) return;
    if (cleanly || !(await wentWithMaster(master))) this.#end(cleanly);
    else if (!this.#ended) await this.#connect().catch(() => this.#end(false));
  }

  #end(cleanly: boolean): void {
    if (this.#ended) return;
    this.#ended = true;
    this.#stopListening();
    this.#writes.disconnect();
    this.#pty?.kill();
    queueMicrotask(() => this.#listener.exit(cleanly));
  }
}
