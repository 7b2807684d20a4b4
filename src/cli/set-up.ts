import { setTimeout as delay } from "node:timers/promises";
import { reasonOf } from "../protocol/reply.ts";
import { STILL_SETTING_UP } from "../protocol/task-text.ts";

const PAUSE_MS = 2000;

/** With no supervisor running, a worktree's set-up is waited for here, where it keeps no other command waiting. */
export async function throughSetUp<Result>(create: () => Promise<Result>): Promise<Result> {
  for (; ; await delay(PAUSE_MS)) {
    try {
      return await create();
    } catch (error) {
      if (reasonOf(error) !== STILL_SETTING_UP) throw error;
    }
  }
}
