import type { InputOf, OutputOf } from "../../protocol/operations.ts";
import { SOCKETS } from "../../protocol/places.ts";
import { unwrap } from "../../protocol/reply.ts";
import type { SessionStatus } from "../../protocol/status.ts";
import type { Layout } from "../store/layout.ts";
import { isOursToShow } from "../tmux/session.ts";
import type { Claims } from "./claims.ts";
import type { MachineHandle } from "./handle.ts";
import type { NodeStates } from "./node-states.ts";
import type { Statuses } from "./statuses.ts";

type Parts = { layout: Layout; claims: Claims; states: NodeStates; statuses: Statuses };

const folded = (title: string) => title.trim().normalize().toLowerCase();

/** The one session or sleeping node of that name, or else with `orTitle` of that title. */
export async function findByName(
  { layout, claims, states, statuses }: Parts,
  handle: MachineHandle,
  wanted: InputOf<"session.find">,
): Promise<Omit<OutputOf<"session.find">, "title" | "worktree">> {
  const { name, socket } = wanted;
  const machine = handle.machine.id;
  const sockets = socket ? [socket] : SOCKETS;
  const listings = await handle.observer.list();
  const matches = sockets.flatMap((each) => {
    const listing = listings[each];
    if (!listing.ok && !socket)
      throw new Error(
        `${each} could not be asked for ${name}. ${listing.reason} Name the other socket with --socket.`,
      );
    return unwrap(listing).sessions.filter((session) => session.name === name && isOursToShow(session));
  });
  if (matches.length > 1)
    throw new Error(`${name} exists on both ${SOCKETS.join(" and ")}. Choose one with --socket.`);

  const node = layout
    .nodesOn(machine)
    .find(({ session }) => session.name === name && sockets.includes(session.socket));
  const [live] = matches;
  // A node that wakes has its next run before tmux shows that.
  const isWaking = node && node.session.socket === live?.socket && states.of(node).state === "starting";
  if (live && !isWaking) {
    const session = { machine, socket: live.socket, name, run: live.run };
    return { session, nodeId: layout.nodeOf(session)?.id ?? null };
  }
  if (node) return { session: node.session, nodeId: node.id };

  await claims.refresh(handle.machine);
  const { ref, nodeId } = titledAs(statuses.on(handle), wanted);
  return { session: ref, nodeId };
}

/** The one that has that title, where no session has it as its name. */
export function titledAs(
  all: SessionStatus[],
  { name, socket, orTitle }: InputOf<"session.find">,
): SessionStatus {
  const titled = all.filter(
    ({ title, ref }) =>
      title !== null && folded(title) === folded(name) && (socket ?? ref.socket) === ref.socket,
  );
  const [only, another] = titled;
  const names = titled.map((each) => each.name).join(", ");
  if (!only) throw new Error(`There is no such session: ${name}${socket ? ` on ${socket}` : ""}.`);
  if (!orTitle)
    throw new Error(
      `There is no such session: ${name} is the title of ${names}, and only an exact name will do here.`,
    );
  if (another) throw new Error(`${name} is the title of ${names}. Choose one by its name.`);
  return only;
}
