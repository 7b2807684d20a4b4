import { readFileSync } from "node:fs";
import { thisMachine } from "../machine/this-machine.ts";
import { shortFolder } from "../support/files.ts";
import { isUpToDate, ownerKnownAs } from "./claim.ts";
import { editionFile, filesOf, latestEdition, openHome, socketOf } from "./profile-files.ts";

/**
 * Where this machine's supervisor listens, if the register names the machine as it is. It validates nothing, since
 * loading zod would be a fifth of a command's time. Null leaves it to `openProfile`, which says what is wrong.
 */
export function knownSocket(environment: NodeJS.ProcessEnv): string | null {
  try {
    const home = openHome(environment);
    const { identity } = thisMachine(shortFolder);
    const { owners } = JSON.parse(readFileSync(editionFile(home, latestEdition(home)), "utf8"));
    const owner = ownerKnownAs(owners, identity);
    return owner && isUpToDate(owner, identity) ? socketOf(filesOf(home, owner.key)) : null;
  } catch {
    return null;
  }
}
