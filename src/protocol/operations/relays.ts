import { z } from "zod";
import { Destination } from "../machines.ts";
import { Id, MachineId } from "../names.ts";
import { Access, Guests, KnownRelay, Relay } from "../relays.ts";
import { operation } from "./operation.ts";

const Named = { destination: Destination };
const Keyed = { key: z.string().max(200) };

export const relayOperations = {
  "relay.offered": operation(
    "read",
    "Whether a Moorage of any version runs on an SSH machine, so that it could be opened as a relay.",
    { machine: MachineId },
    { isRunning: z.boolean() },
  ),
  "relay.add": operation(
    "write",
    "Logs in, and once the Moorage there has accepted us, gives its projects tabs in every window.",
    Named,
    { access: Access },
  ),
  "relay.list": operation("read", "The relays that were added.", {}, { relays: z.array(Relay) }),
  "relay.connect": operation(
    "read",
    "Logs in at once, to one that was added or to any other. `isAgent` is about the caller, for its hello there.",
    Named,
    { isAgent: z.boolean() },
  ),
  "relay.disconnect": operation(
    "write",
    "Closes the link, which ends nothing. It stays down until it is connected again.",
    Named,
    {},
  ),
  "relay.forget": operation("write", "Takes its tabs away, and ends nothing.", Named, {}),
  "relay.remember": operation(
    "write",
    "Stores the projects that it has now.",
    { ...Named, projects: KnownRelay.shape.projects },
    {},
  ),
  "relay.showProject": operation(
    "write",
    "Opens or closes the tab of one of its projects here, and changes nothing there.",
    { ...Named, projectId: Id, open: z.boolean() },
    {},
  ),
  "relay.focus": operation(
    "write",
    "Has a window of this profile show one of its nodes.",
    { ...Named, nodeId: Id },
    {},
  ),

  "guest.list": operation("read", "Who is connected through a relay, and who is cut off.", {}, Guests.shape),
  "guest.cutOff": operation(
    "write",
    "Closes every connection of that key, and refuses it from now on.",
    Keyed,
    {},
  ),
  "guest.admit": operation("write", "Lets a key that was cut off back in.", Keyed, {}),
};
