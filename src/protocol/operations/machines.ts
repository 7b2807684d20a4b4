import { z } from "zod";
import { InstalledAgent } from "../agents.ts";
import { Destination, MachineStatus } from "../machines.ts";
import { MemoryReading } from "../memory.ts";
import { Folder, Id, MachineId, Socket } from "../names.ts";
import { Notice, Offer } from "../notices.ts";
import { Sweep } from "../sessions.ts";
import { Owner, SessionStatus } from "../status.ts";
import { Tokens } from "../tokens.ts";
import { Points } from "../verdicts.ts";
import { operation } from "./operation.ts";

export const Check = z.object({
  name: z.string(),
  status: z.enum(["ok", "warning", "broken"]),
  detail: z.string(),
  remedy: z.string().nullable(),
  offer: Offer.optional(),
});
export type Check = z.infer<typeof Check>;

export const machineOperations = {
  "agent.installed": operation(
    "read",
    "The agents on the login shell's `PATH`. They are looked for once, unless `refresh` is set.",
    { machine: MachineId, refresh: z.boolean().optional() },
    { agents: z.array(InstalledAgent) },
  ),

  "machine.completeFolder": operation(
    "read",
    "Lists the folders that complete a partly typed path.",
    { machine: MachineId, path: Folder },
    { folders: z.array(z.string()) },
  ),
  "machine.memory": operation(
    "read",
    "Reads the machine's memory now, and never sweeps.",
    { machine: MachineId },
    MemoryReading.shape,
  ),
  "machine.sweep": operation(
    "read",
    "Measures every session and stray on a machine. `withNotices` adds to its warnings what a window has as banners.",
    { machine: MachineId, withNotices: z.boolean().optional() },
    Sweep.shape,
  ),
  "machine.aliases": operation(
    "read",
    "The hosts that the user's SSH config names.",
    {},
    { aliases: z.array(z.string()) },
  ),
  "machine.find": operation(
    "read",
    "Gives the machine that a destination leads to, once it is connected.",
    { destination: Destination },
    { machine: MachineId, label: z.string() },
  ),
  "machine.list": operation(
    "read",
    "This machine and every machine that has a project, with the state of its link.",
    {},
    { machines: z.array(MachineStatus) },
  ),
  "machine.connect": operation(
    "write",
    "Connects at once, and answers when the link is up or has failed.",
    { machine: MachineId },
    {},
  ),
  "machine.disconnect": operation(
    "write",
    "Closes the link, which only detaches. It stays down until it is connected again.",
    { machine: MachineId },
    {},
  ),
  "machine.forget": operation(
    "write",
    "For a machine that is gone for good: removes its projects and nodes, and ends nothing.",
    { machine: MachineId },
    {},
  ),
  "machine.answerSsh": operation(
    "read",
    "Answers a question that ssh asks. Null refuses.",
    {
      questionId: Id,
      answer: z
        .string()
        .max(1000)
        .regex(/^[^\n\r\0]*$/, "holds a line break")
        .nullable(),
    },
    {},
  ),
  "machine.status": operation(
    "read",
    "Each session's agent and turn on one machine, looked at afresh.",
    { machine: MachineId, owners: z.boolean().optional() },
    {
      sessions: z.array(SessionStatus.extend({ owner: Owner.nullable().optional() })),
      /** Those on that machine. Their tokens include those of nodes that have ended. */
      projects: z.array(z.object({ name: z.string(), folder: z.string(), tokens: Tokens.nullable() })),
      warnings: z.array(z.string()),
    },
  ),
  "machine.history": operation(
    "read",
    "The machine's used memory and each session's, ended ones too. A series may start before `since`.",
    { machine: MachineId, since: z.number() },
    {
      used: Points,
      /** The limit, what our sessions held, and what the sleeping ones had given back. */
      ...{ budget: Points, held: Points, saved: Points },
      sessions: z.array(
        z.object({ name: z.string(), socket: Socket, title: z.string().nullable(), points: Points }),
      ),
    },
  ),

  "doctor.check": operation(
    "read",
    "Checks all that Moorage needs on a machine.",
    { machine: MachineId },
    { checks: z.array(Check) },
  ),
  "doctor.selfTest": operation(
    "write",
    "Tries Moorage out there, in a private profile on private sockets. The checks name nobody.",
    { machine: MachineId },
    { checks: z.array(Check) },
  ),
  "doctor.risk": operation(
    "read",
    "What most endangers a new session there, unless that was dismissed. `anew` looks again, and tells it even so.",
    { machine: MachineId, anew: z.boolean().optional() },
    { notice: Notice.nullable() },
  ),
  "doctor.mend": operation(
    "write",
    "Applies a remedy if its trouble still stands. `outcome` says what was then seen.",
    { machine: MachineId, offerId: z.string().max(200), askerPid: z.int().optional() },
    { outcome: z.string() },
  ),
};
