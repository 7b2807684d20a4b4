import type { ProcessIdentity } from "./names.ts";

export const identityKey = ({ boot, pid, start }: ProcessIdentity): string => `${boot}/${pid}/${start}`;

export const identityOf = ({ boot, pid, start }: ProcessIdentity): ProcessIdentity => ({ boot, pid, start });
