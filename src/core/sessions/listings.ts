import { SOCKETS } from "../../protocol/places.ts";
import { listedSessions } from "../machine/snapshot.ts";
import { isOursToShow } from "../tmux/listing.ts";
import type { Observation } from "./observer.ts";

/** Warnings for sessions that are missing from a list. Throws if the list would then be empty, and so a lie. */
export function checkListings({ listings, account }: Observation): string[] {
  const failures = SOCKETS.flatMap((socket) => {
    const listing = listings[socket];
    return listing.ok ? [] : [{ socket, reason: listing.reason }];
  });
  for (const { socket, birth } of new Map(
    [...(account.ok ? account.hidden.values() : [])].map((record) => [record.socket, record]),
  ).values()) {
    const server = Number.parseInt(birth ?? "", 10);
    failures.push({
      socket,
      reason: `A tmux server (pid ${server}) is running, but its socket was replaced or is in another TMUX_TMPDIR.`,
    });
  }
  if (failures.length > 0 && !listedSessions(listings).some(isOursToShow)) {
    throw new Error([...new Set(failures.map(({ reason }) => reason))].join(" "));
  }
  return failures.map(({ socket, reason }) => `Sessions on ${socket} are missing from this list. ${reason}`);
}
