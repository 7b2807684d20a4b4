import { z } from "zod";
import { LIMITS } from "./limits.ts";
import { Destination, LinkState } from "./machines.ts";
import { Id, MachineId } from "./names.ts";
import { Project } from "./workspace.ts";

/** What a client may do. `view` watches every project and the machine's memory, and `project` only one project. */
export const Access = z.enum(["full", "view", "project"]);
export type Access = z.infer<typeof Access>;

/** What this profile stores of another Moorage. Its destination is its name, since that also picks the key. */
export const KnownRelay = z.object({
  destination: Destination,
  /** The id that an SSH project's machine has if it is reached by the same route. */
  machine: MachineId,
  label: z.string(),
  /** When it was last heard from, as of the start or the end of a connection. */
  seenAt: z.number(),
  /** As they were last seen, so that their tabs are there before it answers. */
  projects: z.array(Project).max(LIMITS.nodes),
  /** By project: its tab was opened or closed here, whatever the windows over there show. */
  shown: z.record(Id, z.boolean()),
});
export type KnownRelay = z.infer<typeof KnownRelay>;

export const Relay = KnownRelay.extend({
  link: LinkState,
  /** Why the link is down, as a sentence. */
  reason: z.string().nullable(),
});
export type Relay = z.infer<typeof Relay>;

const Word = z.string().min(1).max(200);

/** Who has come through `moorage relay`. That process says so from its own command line, and never the guest. */
export const Pass = z.object({
  pid: z.int().positive(),
  view: z.boolean(),
  /** An id, or else a name. */
  project: Word.optional(),
  name: Word.optional(),
  /** The fingerprint of the key that it was shared with. */
  key: Word.optional(),
  /** Its address, as sshd tells it. */
  from: Word.optional(),
});
export type Pass = z.infer<typeof Pass>;

export const Guests = z.object({
  /** One for each key and address, however many windows and commands it has. */
  connected: z.array(
    z.object({
      /** What cuts it off. Null for a login of the account itself, which needs no relay to do anything. */
      key: z.string().nullable(),
      name: z.string(),
      from: z.string().nullable(),
      access: Access,
      /** The name of the one project that it sees. */
      project: z.string().nullable(),
      since: z.number(),
    }),
  ),
  /** These are refused until they are let back in. */
  cutOff: z.array(z.object({ key: z.string(), name: z.string(), at: z.number() })),
});
export type Guests = z.infer<typeof Guests>;
