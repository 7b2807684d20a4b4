import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { LOCAL } from "../../protocol/places.ts";
import { newId } from "../support/ids.ts";
import { type Layout, resumptionsOf } from "./layout.ts";
import type { ProfileFiles } from "./profile-files.ts";

/** What other machines read of a profile, since SQLite cannot share an open database between machines. */
const Summary = z.object({
  /** The id in its sessions' stamps, for when neither the database nor a backup is left. */
  profile: z.string().optional(),
  nodes: z.int().nonnegative(),
  /** The conversations of its own machine's nodes that were not put to sleep. */
  awake: z.array(z.string()),
});
export type Summary = z.infer<typeof Summary>;

export const summaryOf = (layout: Layout): Summary => ({
  profile: layout.profileId,
  nodes: layout.nodes().length,
  awake: layout
    .nodes()
    .flatMap((node) => (node.session.machine === LOCAL && !node.sleep ? resumptionsOf(node) : []))
    .flatMap(({ conversation }) => conversation ?? []),
});

export function readSummary(files: ProfileFiles): Summary | null {
  try {
    return Summary.parse(JSON.parse(readFileSync(files.summary, "utf8")));
  } catch {
    return null;
  }
}

export function writeSummary(files: ProfileFiles, summary: Summary): void {
  if (isDeepStrictEqual(readSummary(files), summary)) return;
  const draft = `${files.summary}.${newId(6)}`;
  try {
    writeFileSync(draft, `${JSON.stringify(summary)}\n`, { mode: 0o600 });
    renameSync(draft, files.summary);
  } catch {
    // A full disk must not stop a kill, and the next change writes it again.
    if (existsSync(draft)) rmSync(draft);
  }
}
