import type { Writable } from "node:stream";
import { codeOf } from "../../../protocol/reply.ts";
import { newId } from "../../support/ids.ts";
import { OpenShell } from "../open-shell.ts";
import type { Master } from "./master.ts";
import { pourPaced } from "./paced-input.ts";
import { afterMarker, remoteCommand } from "./remote-command.ts";
import { spawnSsh } from "./route.ts";

/** A longer script, such as one that carries a prompt, could stand long before a key. */
const SENT_AT_ONCE = 48 * 1024;

/** A `sh` on the other machine that stays open, so that a script costs one round trip and no login shell. */
export class RemoteShell extends OpenShell {
  /** With what `uname -s` says there, or null if the channel closed before the shell ran. */
  readonly opened: Promise<string | null>;
  readonly #master: Master;
  readonly #input: Writable;

  constructor(master: Master) {
    const marker = newId();
    const command = remoteCommand(marker, "uname -s || echo; exec sh -s");
    const child = spawnSsh(master.channelArgv("shell", command), { env: master.environment });
    super(child, (take) => afterMarker(marker, take));
    [this.#master, this.#input] = [master, child.stdin];
    child.stdout.on("data", () => master.heartbeat.hear());
    const ended = () => this.close(`The channel closed before it answered. ${this.lastWords}`.trim());
    child.on("error", (error) => this.close(`ssh could not run (${codeOf(error)}).`)).on("exit", ended);
    const stopListening = master.onClose((reason) => this.close(reason));
    void this.closed.then(stopListening);
    this.opened = this.firstLine().catch(() => null);
  }

  protected override send(script: string): void {
    const onSent = () => this.progressed.announce();
    if (script.length <= SENT_AT_ONCE) super.send(script);
    else void pourPaced(this.#master, this.#input, { bytes: [Buffer.from(script)], onSent });
  }
}
