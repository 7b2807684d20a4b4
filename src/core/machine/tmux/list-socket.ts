import type { ProcessIdentity, Socket } from "../../../protocol/names.ts";
import { attempt, failure, type Reply } from "../../../protocol/reply.ts";
import { pollUntil } from "../../support/clock.ts";
import { type RunResult, runScript } from "../../support/programs.ts";
import { TMUX_TIMEOUT_MS } from "../../tmux/command.ts";
import { isMuteAndEmpty, lostServer, parseListing } from "../../tmux/listing.ts";
import type { Listing } from "../../tmux/session.ts";
import { type Machine, stillRunning } from "../machine.ts";

export type SocketAccess = {
  /** Runs `LIST_PANES`. */
  ask(timeoutMs: number): Promise<RunResult>;
  hiddenServer(socketPath: string): Promise<ProcessIdentity | null>;
};

/** Has a server whose socket file was deleted make it again. */
async function listOnce(machine: Machine, socket: Socket, access: SocketAccess): Promise<Listing> {
  const deadline = performance.now() + TMUX_TIMEOUT_MS;
  const timeLeft = () => Math.max(1000, Math.round(deadline - performance.now()));
  const ask = async (timeoutMs: number) => {
    const first = await access.ask(timeoutMs);
    const result = lostServer(first) ? await access.ask(timeLeft()) : first;
    if (!isMuteAndEmpty(result)) return parseListing(socket, result);
    const socketPath = await pathOf(machine, socket);
    const server = await access.hiddenServer(socketPath);
    return server
      ? { socketPath, serverPid: server.pid, sessions: [], watched: result.stderr }
      : parseListing(socket, await access.ask(timeLeft()));
  };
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
}

const SOCKET_FOLDER = 'cd "${TMUX_TMPDIR:-/tmp}/tmux-$(id -u)" && pwd -P';

/** How a client and a server of two versions part, where they do not just hang. */
const MISUNDERSTOOD = /server exited unexpectedly|version (mismatch|is too old)/;

async function pathOf(machine: Machine, socket: Socket): Promise<string> {
  return `${(await runScript(machine, SOCKET_FOLDER, [], TMUX_TIMEOUT_MS)).trimEnd()}/${socket}`;
}

/** The server on a socket, found without its help. */
async function serverOn(machine: Machine, socket: Socket, access: SocketAccess) {
  return access.hiddenServer(await pathOf(machine, socket));
}

/** Lists one socket. A server that the installed tmux cannot talk to is asked again, through its own program. */
export async function listSocket(
  machine: Machine,
  socket: Socket,
  access: SocketAccess,
): Promise<Reply<Listing>> {
  const { tmuxClients } = machine;
  const list = () => attempt(() => listOnce(machine, socket, access));
  const listing = await list();
  if (listing.ok) {
    tmuxClients.noteServer(socket, listing.serverPid);
    return listing;
  }
  const server = await serverOn(machine, socket, access).catch(() => null);
  if (!server) return listing;
  const own = await tmuxClients.seekOwnProgram(socket, server.pid).catch(() => "unchanged");
  if (own === "taken") return list();
  return own === "gone" && MISUNDERSTOOD.test(listing.reason)
    ? failure(
        `The tmux server (pid ${server.pid}) is of another version than the installed tmux, and its own program is gone. Its sessions live on: install that version again to reach them.`,
      )
    : listing;
}
