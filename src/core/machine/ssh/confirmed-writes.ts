import { firstPiece } from "../input-pieces.ts";
import type { Pty } from "../machine.ts";
import { type Master, USER_IS_HERE } from "./master.ts";

/** No more than this waits for its echo, so that a paste on a slow link never stands long before a heartbeat. */
const WINDOW_LENGTH = 16 * 1024;

type Write = { rest: string; settle(arrived: boolean): void };
type Channel = { pty: Pty; master: Master };

/** Input for a terminal on another machine. It has arrived once the master has echoed what was sent behind it. */
export class ConfirmedWrites {
  #channel: Channel | null = null;
  readonly #unsent: Write[] = [];
  /** Pieces on their way, each with its write if that ends with it. */
  readonly #sent: { length: number; taken: Promise<boolean>; ends?: Write }[] = [];

  /** Settles when the oldest pieces on their way are confirmed, or cannot be. */
  confirming: Promise<void> = Promise.resolve();

  write(data: string): Promise<boolean> {
    return new Promise((settle) => {
      this.#unsent.push({ rest: data, settle });
      this.#send();
    });
  }

  connect(channel: Channel): void {
    this.#channel = channel;
    this.#send();
  }

  /** Whatever is not confirmed fails. Later writes wait for the next channel. */
  disconnect(): void {
    this.#channel = null;
    for (const { ends } of this.#sent.splice(0)) ends?.settle(false);
    for (const { settle } of this.#unsent.splice(0)) settle(false);
  }

  #send(): void {
    const channel = this.#channel;
    if (!channel) return;
    const wasIdle = this.#sent.length === 0;
    let room = this.#sent.reduce((left, { length }) => left - length, WINDOW_LENGTH);
    for (let next = this.#unsent[0]; next && room > 0; next = this.#unsent[0]) {
      const piece = firstPiece(next.rest, room);
      next.rest = next.rest.slice(piece.length);
      room -= piece.length;
      const ends = next.rest === "" ? this.#unsent.shift() : undefined;
      this.#sent.push({ length: piece.length, taken: channel.pty.write(piece), ends });
    }
    if (wasIdle && this.#sent.length > 0) this.confirming = this.#confirm(channel);
  }

  async #confirm(channel: Channel): Promise<void> {
    const { heartbeat } = channel.master;
    const count = this.#sent.length;
    // ssh reads the terminal and the pings in no set order, so the first ping may overtake.
    const arrived =
      (await this.#sent.at(-1)?.taken) && (await heartbeat.echo(USER_IS_HERE)) && (await heartbeat.echo());
    if (!arrived || this.#channel !== channel) return;
    for (const { ends } of this.#sent.splice(0, count)) ends?.settle(true);
    if (this.#sent.length > 0) this.confirming = this.#confirm(channel);
    this.#send();
  }
}
