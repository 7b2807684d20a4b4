import type { Notice } from "../../protocol/notices.ts";
import { ptyNoticeOf } from "../lifecycle/guard.ts";
import { forgetReaped, reapedNotice } from "../lifecycle/reaper.ts";
import { excessPtys } from "../policy/pressure.ts";
import { noticeOf } from "../remedies/trouble.ts";
import { troublesOn } from "../remedies/troubles.ts";
import { NODETERM_WARNING, nodetermFolders } from "../sessions/nodeterm.ts";
import { OUT_OF_MEMORY_NOTICE } from "../sessions/out-of-memory.ts";
import { memoryIn, type View } from "../sessions/view.ts";
import { whyUnwritable } from "../store/profile-files.ts";
import { recentRestoration } from "../store/restore.ts";
import type { Core } from "../supervisor/core.ts";

/** A standing notice is dismissed for as long as its text stays the same. */
export const isDismissed = ({ layout }: Core, { id, text }: Notice): boolean =>
  layout.meta(`dismissed:${id}`) === text;

function restoredNotice(core: Core): Notice[] {
  const text = recentRestoration(core.restoration.get(), core.clock.now());
  return text ? [{ id: "restored", title: "The profile was restored", text, urgent: true }] : [];
}

function standingNotices(core: Core): Notice[] {
  const { environment, settings, machines } = core;
  const problems = settings.problems().join(" ");
  const title = settings.read().broken ? "The reaper is paused" : "A setting was not understood";
  return [
    ...(nodetermFolders(environment).length > 0
      ? [{ id: "nodeterm", title: "nodeterm is installed", text: NODETERM_WARNING }]
      : []),
    ...restoredNotice(core),
    ...[core.notifier.notice() ?? []].flat(),
    ...(problems ? [{ id: "settings", title, text: problems }] : []),
    ...machines.all().flatMap((handle) => troublesOn(core, handle).map(noticeOf)),
  ].filter((notice) => !isDismissed(core, notice));
}

export const currentNotices = (core: Core): Notice[] =>
  [
    core.outOfMemory.notice() ?? [],
    ...core.guard.notices(),
    core.finishing.notice() ?? [],
    reapedNotice(core.layout) ?? [],
    ...standingNotices(core),
  ].flat();

export function dismissNotice(core: Core, id: string): void {
  const standing = standingNotices(core).find((notice) => notice.id === id);
  if (standing) core.layout.setMeta(`dismissed:${id}`, standing.text);
  else if (id === reapedNotice(core.layout)?.id) forgetReaped(core.layout);
  else if (id === OUT_OF_MEMORY_NOTICE) core.outOfMemory.dismiss();
  else if (id === core.finishing.notice()?.id) core.finishing.dismiss();
  else core.guard.ignore(id);
}

function asWarning({ title, text, runaway }: Notice, host: string | null): string {
  if (!runaway) return `${title}. ${text}`;
  const command = (verb: string) =>
    `"moorage ${verb} ${runaway.process.pid}${host ? ` --host ${host}` : ""}"`;
  return runaway.paused
    ? `Paused: ${title}. ${text} ${command("continue")} lets it go on.`
    : `${title}. ${text} ${command("pause")} stops it for now.`;
}

/** What a window shows as banners, for a user who has only the command line. */
export function warningsIn(core: Core, view: View): string[] {
  const memory = memoryIn(view);
  const guarded = core.guard.noticesIn(view);
  // Where no watch runs, nothing has looked at the ptys yet.
  const isUnwarned = memory && excessPtys(memory) > 0 && guarded.every(({ runaway }) => runaway);
  const notices = [
    ...guarded,
    ...(isUnwarned ? [ptyNoticeOf(view.machine, memory)] : []),
    core.finishing.notice() ?? [],
    core.notifier.notice() ?? [],
  ];
  const restored = restoredNotice(core).filter((notice) => !isDismissed(core, notice));
  return [
    ...[...notices.flat(), ...restored].map((notice) => asWarning(notice, view.machine.link.destination)),
    ...[whyUnwritable(core.profile) ?? []].flat(),
  ];
}
