import { SOCKETS } from "../../../protocol/places.ts";
import { unwrap } from "../../../protocol/reply.ts";
import { isOursToShow } from "../../tmux/listing.ts";
import type { Handler } from "../handler.ts";

export const sessionFind: Handler<"session.find"> = async (core, { machine, name, socket }) => {
  const sockets = socket ? [socket] : SOCKETS;
  const listings = await core.machines.get(machine).observer.list();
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

  const [live] = matches;
  if (live) {
    const session = { machine, socket: live.socket, name, life: live.life };
    return { session, nodeId: core.layout.nodeOf(session)?.id ?? null };
  }
  const node = core.layout
    .nodes()
    .find(
      ({ session }) =>
        session.machine === machine && session.name === name && sockets.includes(session.socket),
    );
  if (!node) throw new Error(`There is no such session: ${name}${socket ? ` on ${socket}` : ""}.`);
  return { session: node.session, nodeId: node.id };
};
