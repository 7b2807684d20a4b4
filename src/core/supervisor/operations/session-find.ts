import { SOCKETS } from "../../../protocol/places.ts";
import { unwrap } from "../../../protocol/reply.ts";
import { statusesOn } from "../../sessions/status.ts";
import { isOursToShow } from "../../tmux/listing.ts";
import type { Handler } from "../handler.ts";

const folded = (title: string) => title.trim().normalize().toLowerCase();

export const sessionFind: Handler<"session.find"> = async (core, { machine, name, socket, orTitle }) => {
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
  if (node) return { session: node.session, nodeId: node.id };

  await core.claims.refresh(machine);
  const titled = statusesOn(core, core.machines.get(machine)).filter(
    ({ title, ref }) => title !== null && folded(title) === folded(name) && sockets.includes(ref.socket),
  );
  const [only, another] = titled;
  const names = titled.map((each) => each.name).join(", ");
  if (!only) throw new Error(`There is no such session: ${name}${socket ? ` on ${socket}` : ""}.`);
  if (!orTitle)
    throw new Error(
      `There is no such session: ${name} is the title of ${names}, and only an exact name will do here.`,
    );
  if (another) throw new Error(`${name} is the title of ${names}. Choose one by its name.`);
  return { session: only.ref, nodeId: only.nodeId };
};
