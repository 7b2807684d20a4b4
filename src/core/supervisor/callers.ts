import type { Asking } from "../lifecycle/budget/gate.ts";
import { PERSON } from "../store/marks.ts";
import type { Caller } from "./dispatcher.ts";

type Asker = Pick<Caller, "isPerson" | "agent">;

/** For one who waits for the answer. */
export const wayOf = ({ isPerson }: Asker, force: boolean | undefined): Asking =>
  force ? "forced" : isPerson ? "click" : "command";

/** Null for a script. */
export const senderOf = async ({ isPerson, agent }: Asker): Promise<string | null> =>
  isPerson ? PERSON : agent();
