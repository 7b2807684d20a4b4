import { notificationPermission, notify } from "../attention/notify.ts";
import { useNotices } from "./notices.ts";

/** One desktop notification for each urgent notice, for as long as that stands. */
export function notifyOfUrgentNotices(): void {
  const raised = new Map<string, () => void>();

  useNotices.subscribe(({ notices }) => {
    for (const [id, withdraw] of raised) {
      if (notices.some((notice) => notice.id === id)) continue;
      withdraw();
      raised.delete(id);
    }
    if (notificationPermission() !== "granted") return;
    for (const { id, title, text, urgent } of notices) {
      if (urgent && !raised.has(id)) raised.set(id, notify(title, { body: text, tag: id }));
    }
  });
}
