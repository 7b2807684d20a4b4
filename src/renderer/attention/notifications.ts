import { goToSession } from "../sessions/actions.ts";
import { type Status, titleOf } from "../sessions/status.ts";
import { useStatuses } from "../sessions/statuses.ts";
import { unreadTagOf } from "./order.ts";

/** A page that is not a secure context has no notifications at all. */
export const notificationPermission = (): NotificationPermission =>
  "Notification" in window ? Notification.permission : "denied";

export function showThisWindow(): void {
  window.focus();
  // A page cannot raise a desktop window. The shell does, when asked to open this address.
  if (location.protocol === "moorage:") window.open("/show-window");
}

function raise(status: Status, tag: string): Notification {
  const what = status.unread?.kind === "finished" ? "finished" : "needs you";
  // Every window raises it, and the tag makes them one.
  const notification = new Notification(`${status.agent?.label ?? "An agent"} ${what}`, {
    body: [titleOf(status), status.project].filter(Boolean).join(" · "),
    tag,
  });
  notification.addEventListener("click", () => {
    showThisWindow();
    goToSession(useStatuses.getState().all.find(({ id }) => id === status.id) ?? status);
    notification.close();
  });
  return notification;
}

export function notifyOfUnread(): void {
  const raised = new Map<string, Notification>();

  useStatuses.subscribe((now, before) => {
    const standing = new Set(now.all.map(unreadTagOf));
    for (const [tag, notification] of raised) {
      if (standing.has(tag)) continue;
      notification.close();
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
