import { z } from "zod";
import { LIMITS } from "../limits.ts";
import { Id, MachineId } from "../names.ts";
import { ProfileFacts } from "../profiles.ts";
import { SettingName } from "../settings.ts";
import { Scheme } from "../terminals.ts";
import { LogEvent } from "../verdicts.ts";
import { operation } from "./operation.ts";

export const Cells = z.int().min(1).max(LIMITS.terminalCells);

export const profileOperations = {
  "profile.dismissNotice": operation(
    "write",
    "Takes a notice away in every window.",
    { noticeId: z.string().max(200) },
    {},
  ),
  "profile.list": operation(
    "read",
    "This machine's profile, and those of other machines in the same home folder.",
    {},
    { own: ProfileFacts, others: z.array(ProfileFacts) },
  ),
  "profile.take": operation(
    "write",
    "Moves another machine's projects and nodes into this profile.",
    { key: z.string().max(200) },
    { outcome: z.string() },
  ),
  "profile.log": operation(
    "read",
    "The latest events, oldest first.",
    { limit: z.int().min(1).max(10_000), machine: MachineId.optional() },
    { events: z.array(LogEvent), warnings: z.array(z.string()) },
  ),
  "profile.follow": operation(
    "read",
    "Sends every event and turn as progress, until it is stopped. The first part has the stored events since that time, and the time by its own clock.",
    { since: z.number().optional(), machine: MachineId.optional() },
    { events: z.array(LogEvent), now: z.number().optional() },
  ),
  "profile.setSetting": operation(
    "write",
    "Edits settings.json, keeping its comments. Without a value, the setting goes back to its default.",
    { name: SettingName, value: z.unknown().optional() },
    {},
  ),

  "window.attach": operation(
    "write",
    "Opens a stream of terminal bytes under an id that the client chose. While another has the session's size, a stream that `adapts` is given that size too. One that `leads` takes the size at once, and not with its first key.",
    {
      stream: z.int(),
      nodeId: Id,
      cols: Cells,
      rows: Cells,
      adapts: z.boolean().optional(),
      leads: z.boolean().optional(),
    },
    {},
  ),
  "window.report": operation(
    "read",
    "A window says what it shows, on connecting and on every change. The nodes that are `readable` in it are watched while it is visible, and seen while it also has the focus.",
    {
      visible: z.boolean().optional(),
      focused: z.boolean().optional(),
      readable: z.array(Id).max(LIMITS.nodes).optional(),
      activeProjectId: Id.nullable().optional(),
      scheme: Scheme.optional(),
    },
    {},
  ),
};
