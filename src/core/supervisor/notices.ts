import type { Notice } from "../../protocol/notices.ts";
import { forgetReaped, reapedNotice } from "../lifecycle/reaper.ts";
import { noticeOf } from "../remedies/trouble.ts";
import { troublesOn } from "../remedies/troubles.ts";
import { NODETERM_WARNING, nodetermFolders } from "../sessions/nodeterm.ts";
import { OUT_OF_MEMORY_NOTICE } from "../sessions/out-of-memory.ts";
import type { Core } from "../supervisor/core.ts";

/** A standing notice is dismissed for as long as its text stays the same. */
export const isDismissed = ({ layout }: Core, { id, text }: Notice): boolean =>
  layout.meta(`dismissed:${id}`) === text;

function standingNotices(core: Core): Notice[] {
  const { environment, settings, machines } = core;
  const problems = settings.problems().join(" ");
  const title = settings.read().broken ? "The reaper is paused" : "A setting was not understood";
  return [
    ...(nodetermFolders(environment).length > 0
      ? [{ id: "nodeterm", title: "nodeterm is installed", text: NODETERM_WARNING }]
      : []),
    ...(problems ? [{ id: "settings", title, text: problems }] : []),
    ...machines.all().flatMap((handle) => troublesOn(core, handle).map(noticeOf)),
  ].filter((notice) => !isDismissed(core, notice));
}

export const currentNotices = (core: Core): Notice[] =>
  [
    core.outOfMemory.notice() ?? [],
    ...core.guard.notices(),
    reapedNotice(core.layout) ?? [],
    ...standingNotices(core),
  ].flat();

export function dismissNotice(core: Core, id: string): void {
  const standing = standingNotices(core).find((notice) => notice.id === id);
  if (standing) core.layout.setMeta(`dismissed:${id}`, standing.text);
  else if (id === reapedNotice(core.layout)?.id) forgetReaped(core.layout);
  else if (id === OUT_OF_MEMORY_NOTICE) core.outOfMemory.dismiss();
  else core.guard.ignore(id);
}
