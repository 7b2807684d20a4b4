import type { Notice, Offer } from "../../protocol/notices.ts";
import type { Check } from "../../protocol/operations/machines.ts";

/** Something on a machine that puts sessions at risk. The window shows it as a notice, and `doctor` as a check. */
export type Trouble = {
  /** What `doctor` calls it. No two on one machine have the same. */
  name: string;
  machine: string;
  status: "warning" | "broken";
  title: string;
  cause: string;
  remedy: string;
  /** Where Moorage can apply the remedy. */
  mend?: Mend;
};

export type Mend = Omit<Offer, "machine"> & {
  /** Says what it then saw, and throws if that is not success. `askerPid` is the command that waits to hear it. */
  apply(askerPid?: number): Promise<string>;
};

function offerOf({ machine, mend }: Trouble): Offer | undefined {
  if (!mend) return undefined;
  const { apply: _, ...offer } = mend;
  return { ...offer, machine };
}

export const noticeOf = (trouble: Trouble): Notice => ({
  id: `${trouble.name}:${trouble.machine}`,
  title: trouble.title,
  text: `${trouble.cause} ${trouble.remedy}`,
  urgent: trouble.status === "broken",
  offer: offerOf(trouble),
});

export const checkOfTrouble = (trouble: Trouble): Check => ({
  name: trouble.name,
  status: trouble.status,
  detail: trouble.cause,
  remedy: trouble.remedy,
  offer: offerOf(trouble),
});
