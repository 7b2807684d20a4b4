import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { LOCAL } from "../../protocol/places.ts";
import { newId } from "../support/ids.ts";
import type { StoredNode } from "./layout.ts";
import type { ProfileFiles } from "./profile-files.ts";

/** What other machines read of a profile, since SQLite cannot share an open database between machines. */
const Summary = z.object({
  nodes: z.int().nonnegative(),
  /** The conversations of its own machine's nodes that were not put to sleep. */
  awake: z.array(z.string()),
});
export type Summary = z.infer<typeof Summary>;

export const summaryOf = (nodes: StoredNode[]): Summary => ({
  nodes: nodes.length,
  awake: nodes.flatMap(({ session, sleep, resumption }) =>
    session.machine === LOCAL && !sleep ? (resumption?.conversation ?? []) : [],
  ),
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
    rmSync(draft, { force: true });
  }
}
