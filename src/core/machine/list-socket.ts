import type { ProcessIdentity, Socket } from "../../protocol/names.ts";
import type { Reply } from "../../protocol/reply.ts";
import { attempt } from "../../protocol/reply.ts";
import { pollUntil } from "../support/poll.ts";
import { TMUX_TIMEOUT_MS } from "../tmux/command.ts";
import { lostServer, parseListing } from "../tmux/listing.ts";
import type { Machine, RunResult } from "./machine.ts";
import { stillRunning } from "./machine.ts";
import type { Listing } from "./snapshot.ts";

export type SocketAccess = {
  /** Runs `LIST_PANES`. */
  ask(timeoutMs: number): Promise<RunResult>;
  hiddenServer(socketPath: string): Promise<ProcessIdentity | null>;
};

/** Lists one socket, and has a server whose socket file was deleted make it again. */
export function listSocket(machine: Machine, socket: Socket, access: SocketAccess): Promise<Reply<Listing>> {
  const deadline = performance.now() + TMUX_TIMEOUT_MS;
  const timeLeft = () => Math.max(1, Math.round(deadline - performance.now()));
  const ask = async (timeoutMs: number) => {
    const result = await access.ask(timeoutMs);
    return parseListing(socket, lostServer(result) ? await access.ask(timeLeft()) : result);
  };
  return attempt(async () => {
    let listing = await ask(TMUX_TIMEOUT_MS);
    if (listing.serverPid !== null) return listing;
    // A deleted socket file reads as "no server" while its sessions live on.
    const hidden = await access.hiddenServer(listing.socketPath);
    if (!hidden) return listing;
    listing = await ask(timeLeft());
    if (listing.serverPid !== null) return listing;
    await machine.signal([hidden], ["SIGUSR1"]);
    const answers = async () => {
      listing = await ask(timeLeft());
      return listing.serverPid !== null || (await stillRunning(machine, [hidden])).length === 0;
    };
    if (await pollUntil(answers, Math.min(2000, timeLeft()))) return listing;
    throw new Error(`The tmux server (pid ${hidden.pid}) lost its socket and did not make a new one.`);
  });
}
