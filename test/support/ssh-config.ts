import { readFileSync, writeFileSync } from "node:fs";
import type { Sandbox } from "./sandbox.ts";

/** Settings for every host, which go before those of the sandbox's SSH config. */
export function configureFirst({ env: { MOORAGE_SSH_CONFIG } }: Sandbox, settings: string): void {
  writeFileSync(MOORAGE_SSH_CONFIG, `${settings}\n${readFileSync(MOORAGE_SSH_CONFIG, "utf8")}`);
}
