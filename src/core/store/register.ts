import { linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { z } from "zod";
import { ProcessIdentity } from "../../protocol/names.ts";
import { codeOf } from "../../protocol/reply.ts";
import { Identity } from "../machine/identity.ts";
import { newId } from "../support/ids.ts";
import { editionFile, editionsIn, FIRST, latestEdition, profilesFolder } from "./profile-files.ts";

const Key = z.union([z.literal(FIRST), z.string().regex(/^[0-9a-f]+$/)]);

const Owner = z.object({
  key: Key,
  machine: Identity,
  /** When this entry was written, by that machine's clock. */
  at: z.number(),
  /** Spells that were taken for this machine's own, under another name. One that turns up was another machine. */
  formerSpells: z.array(z.string()),
  /** What the profile knew of before it had an owner. A machine that ran any of it has the better claim. */
  witnesses: z
    .object({
      processes: z.array(ProcessIdentity),
      runs: z.array(z.string()),
      /** Such a machine could exist, with those runs alive on it. */
      mayRunElsewhere: z.boolean(),
    })
    .nullable(),
});
export type Owner = z.infer<typeof Owner>;

const Register = z.object({
  owners: z.array(Owner),
  /** Profiles that were taken over. They are kept as they were, and no machine opens them again. */
  taken: z.array(z.object({ key: Key, from: z.string().nullable(), into: Key })),
});
export type Register = z.infer<typeof Register>;

const KEPT_EDITIONS = 20;
const PATIENCE_MS = 10_000;

function readEdition(home: string, edition: number): Register {
  if (edition === 0) return { owners: [], taken: [] };
  const path = editionFile(home, edition);
  const text = readFileSync(path, "utf8");
  try {
    return Register.parse(JSON.parse(text));
  } catch {
    throw new Error(
      `${path}, which says whose each profile is, is damaged. Your sessions are still running. Move it away to go back to the one before.`,
    );
  }
}

/** Which machine each profile in a home belongs to. */
export const readRegister = (home: string): Register => readEdition(home, latestEdition(home));

/** False if that edition exists. A link is made whole or not at all, even over NFS with no locks. */
function publish(home: string, edition: number, register: Register): boolean {
  const path = editionFile(home, edition);
  const draft = `${path}.${newId(6)}`;
  const write = (to: string) =>
    writeFileSync(to, `${JSON.stringify(register, null, 2)}\n`, { flag: "wx", mode: 0o600, flush: true });
  mkdirSync(profilesFolder(home), { recursive: true, mode: 0o700 });
  try {
    write(draft);
    try {
      linkSync(draft, path);
    } catch (error) {
      // Some file systems have no links.
      if (!["EPERM", "ENOTSUP", "ENOSYS"].includes(codeOf(error))) throw error;
      write(path);
    }
  } catch (error) {
    if (codeOf(error) === "EEXIST") return false;
    throw error;
  } finally {
    rmSync(draft, { force: true });
  }
  for (const old of editionsIn(home))
    if (old <= edition - KEPT_EDITIONS) rmSync(editionFile(home, old), { force: true });
  return true;
}

/** Each change is a new file, so of two at once one fails, and `change` is asked again about the other's. */
export function changeRegister(home: string, change: (register: Register) => Register): void {
  const deadline = performance.now() + PATIENCE_MS;
  do {
    const edition = latestEdition(home);
    const register = readEdition(home, edition);
    const changed = change(register);
    if (changed === register || publish(home, edition + 1, changed)) return;
  } while (performance.now() < deadline);
  throw new Error(`Another machine keeps changing ${profilesFolder(home)}. Try again.`);
}
