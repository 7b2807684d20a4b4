import { goToSession } from "../sessions/actions.ts";
import { type Status, titleOf } from "../sessions/status.ts";
import { useStatuses } from "../sessions/statuses.ts";
import { notificationPermission, notify } from "./notify.ts";
import { unreadTagOf } from "./order.ts";

function raise(status: Status, tag: string): () => void {
  const what = status.unread?.kind === "finished" ? "finished" : "needs you";
  const body = [titleOf(status), status.project].filter(Boolean).join(" · ");
  const withdraw = notify(`${status.agent?.label ?? "An agent"} ${what}`, { body, tag }, () => {
    goToSession(useStatuses.getState().all.find(({ id }) => id === status.id) ?? status);
    withdraw();
  });
  return withdraw;
}

export function notifyOfUnread(): void {
  const raised = new Map<string, () => void>();

  useStatuses.subscribe((now, before) => {
    const standing = new Set(now.all.map(unreadTagOf));
    for (const [tag, withdraw] of raised) {
      if (standing.has(tag)) continue;
      withdraw();
      raised.delete(tag);
    }

    // What a connection's first snapshot holds is not news.
    if (!before.current) return;
    const known = new Set(before.all.map(unreadTagOf));
    for (const status of now.all) {
      const tag = unreadTagOf(status);
      // The permission is asked last, since the window stands still until the browser has answered.
      if (tag !== null && !known.has(tag) && notificationPermission() === "granted")
        raised.set(tag, raise(status, tag));
    }
  });
}
