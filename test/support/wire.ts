import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

/** The network between ssh and sshd, on loopback, which a test can cut, freeze and slow down. */
export class Wire {
  port = 0;
  /** For a whole round trip. */
  latencyMs = 0;
  connections = 0;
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

  /** Drops every connection. New ones work. */
  cut(): void {
    for (const socket of this.#sockets) socket.destroy();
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

  close(): void {
    this.down();
    this.#server.close();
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
      from.on("data", (data) => pass(() => to.write(data)));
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
