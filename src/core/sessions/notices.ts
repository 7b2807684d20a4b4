import type { Notice } from "../../protocol/notices.ts";
import { forgetReaped, reapedNotice } from "../reclaiming/reaped.ts";
import { noticeOf } from "../remedies/trouble.ts";
import { troublesOn } from "../remedies/troubles.ts";
import type { Core } from "../supervisor/core.ts";
import { NODETERM_WARNING, nodetermFolders } from "./nodeterm.ts";

/** Each is dismissed for as long as its text stays the same. */
function standingNotices(core: Core): Notice[] {
  const { environment, settings, layout, machines } = core;
  const problems = settings.problems().join(" ");
  const title = settings.read().broken ? "The reaper is paused" : "A setting was not understood";
  return [
    ...(nodetermFolders(environment).length > 0
      ? [{ id: "nodeterm", title: "nodeterm is installed", text: NODETERM_WARNING }]
      : []),
    ...(problems ? [{ id: "settings", title, text: problems }] : []),
    ...machines.all().flatMap((handle) => troublesOn(core, handle).map(noticeOf)),
  ].filter(({ id, text }) => layout.meta(`dismissed:${id}`) !== text);
}

export const currentNotices = (core: Core): Notice[] =>
  [...core.guard.notices(), reapedNotice(core) ?? [], ...standingNotices(core)].flat();

export function dismissNotice(core: Core, id: string): void {
  const standing = standingNotices(core).find((notice) => notice.id === id);
  if (standing) core.layout.setMeta(`dismissed:${id}`, standing.text);
  else if (id === reapedNotice(core)?.id) forgetReaped(core);
  else core.guard.ignore(id);
}
