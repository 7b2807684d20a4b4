import { otherVersionIn, RESTART_TERMS, VERSION, type Version } from "../protocol/version.ts";
import { ask } from "./ask.ts";
import { asksForJson, printLines } from "./output.ts";

/** Loaded only now, since it brings the readers of this machine along. */
export const restart = async (wanted?: Version): Promise<string> =>
  (await import("../core/supervisor/restart.ts")).restartSupervisor(process.env, { wanted });

export const withRestartHint = (refusal: string): string =>
  otherVersionIn(refusal) ? `${refusal} Run "moorage daemon restart", which ends no session.` : refusal;

/** Returns if the cause of a refusal was the version, and the user has had the supervisor restarted. */
export async function offerRestart(refusal: string): Promise<void> {
  const canAsk = otherVersionIn(refusal) && process.stdin.isTTY && process.stdout.isTTY && !asksForJson();
  if (!canAsk || !(await ask([refusal, RESTART_TERMS], "Restart it?")))
    throw new Error(withRestartHint(refusal));
  printLines([await restart(VERSION)], process.stderr);
}
