import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { setTimeout as delay } from "node:timers/promises";

const PACKET_BYTES = 1400;

const crossing = (packet: Buffer, bytesPerSecond: number) =>
  delay(bytesPerSecond && (1000 * packet.length) / bytesPerSecond);

/** The network between ssh and sshd, on loopback, which a test can cut, freeze and slow down. */
export class Wire {
  port = 0;
  /** For a whole round trip. */
  latencyMs = 0;
  /** Towards the server. Zero is no limit. */
  bytesPerSecond = 0;
  /** From the server, for all connections together, as on one line. Zero is no limit. */
  bytesPerSecondBack = 0;
  bytesSentBack = 0;
  connections = 0;
  #sentBack = Promise.resolve();
  #isDown = false;
  readonly #sockets = new Set<Socket>();
  readonly #server = createServer({ noDelay: true }, (socket) => this.#accept(socket));
  readonly #target: number;

  constructor(target: number) {
    this.#target = target;
  }

  async listen(): Promise<this> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.port = (this.#server.address() as AddressInfo).port;
    return this;
  }

  /** Drops every connection, or all but the oldest few. New ones work. */
  cut({ sparing = 0 } = {}): void {
    for (const socket of [...this.#sockets].slice(2 * sparing)) socket.destroy();
  }

  down(): void {
    this.#isDown = true;
    this.cut();
  }

  up(): void {
    this.#isDown = false;
  }

  /** The connections that exist pass nothing, and stay open. */
  freeze(): () => void {
    const frozen = [...this.#sockets];
    for (const socket of frozen) socket.pause();
    return () => frozen.map((socket) => socket.resume());
  }

  /** What has been sent into frozen connections. */
  get heldBytes(): number {
    return [...this.#sockets].reduce((sum, { readableLength }) => sum + readableLength, 0);
  }

  close(): void {
    this.down();
    this.#server.close();
  }

  #sendBack(far: Socket, near: Socket, data: Buffer): void {
    far.pause();
    const packet = data.subarray(0, 4 * PACKET_BYTES);
    if (packet.length < data.length) far.unshift(data.subarray(packet.length));
    this.#sentBack = this.#sentBack.then(async () => {
      await crossing(packet, this.bytesPerSecondBack);
      near.write(packet);
      this.bytesSentBack += packet.length;
      far.resume();
    });
  }

  #accept(near: Socket): void {
    this.connections++;
    if (this.#isDown) {
      near.destroy();
      return;
    }
    const far = connect({ port: this.#target, host: "127.0.0.1", noDelay: true });
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      this.#sockets.add(from);
      const pass = (work: () => void) => (this.latencyMs ? setTimeout(work, this.latencyMs / 2) : work());
      let sent = Promise.resolve();
      from.on("data", (data) => {
        if (from === far && this.bytesPerSecondBack) return this.#sendBack(far, near, data);
        if (from === far || !this.bytesPerSecond) return void pass(() => to.write(data));
        for (let start = 0; start < data.length; start += PACKET_BYTES) {
          const packet = data.subarray(start, start + PACKET_BYTES);
          sent = sent.then(() => crossing(packet, this.bytesPerSecond)).then(() => void to.write(packet));
        }
      });
      from.on("error", () => {});
      from.on("close", () => {
        this.#sockets.delete(from);
        pass(() => to.destroySoon());
      });
    }
  }
}

export async function freePort(): Promise<number> {
  const wire = await new Wire(0).listen();
  wire.close();
  return wire.port;
}
