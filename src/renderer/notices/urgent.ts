import { notificationPermission, showThisWindow } from "../attention/notifications.ts";
import { useNotices } from "./notices.ts";

/** One desktop notification for each urgent notice, for as long as that stands. */
export function notifyOfUrgentNotices(): void {
  const raised = new Map<string, Notification>();

  useNotices.subscribe(({ notices }) => {
    for (const [id, notification] of raised) {
      if (notices.some((notice) => notice.id === id)) continue;
      notification.close();
      raised.delete(id);
    }
    if (notificationPermission() !== "granted") return;
    for (const { id, title, text, urgent } of notices) {
      if (!urgent || raised.has(id)) continue;
      // Every window raises it, and the tag makes them one.
      const notification = new Notification(title, { body: text, tag: id });
      notification.addEventListener("click", showThisWindow);
      raised.set(id, notification);
    }
  });
}
