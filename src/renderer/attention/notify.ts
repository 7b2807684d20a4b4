import { showToast } from "../ui/toasts.ts";

const SHOWN_WITHIN_MS = 3000;

/** A page cannot raise its window or move the Dock's icon. The desktop shell does, when asked to open an address. */
const inDesktopShell = location.protocol === "moorage:";

let saidThatTheyFail = false;

/** A page that is not a secure context has no notifications at all. */
export const notificationPermission = (): NotificationPermission =>
  "Notification" in window ? Notification.permission : "denied";

export function showThisWindow(): void {
  window.focus();
  if (inDesktopShell) window.open("/show-window");
}

function callAttention(): void {
  window.open("/call-attention");
  if (saidThatTheyFail) return;
  saidThatTheyFail = true;
  showToast({
    tone: "warning",
    title: "The system did not show a notification",
    details: [
      "Moorage bounces or flashes its icon instead. On a Mac, the app must be signed, and allowed under Notifications in System Settings.",
    ],
  });
}

/**
 * Raises a notification, and returns what withdraws it. Every window raises it, and the tag makes them one.
 * In Electron the permission always reads `granted`, and a refusal by the system fires no event. So only
 * `show` proves that anyone was told.
 */
export function notify(
  title: string,
  options: { body: string; tag: string },
  onClick?: () => void,
): () => void {
  const notification = new Notification(title, options);
  const unshown = inDesktopShell ? setTimeout(callAttention, SHOWN_WITHIN_MS) : undefined;
  // It closes unshown when another window's takes its place.
  for (const event of ["show", "close"]) notification.addEventListener(event, () => clearTimeout(unshown));
  notification.addEventListener("click", () => {
    showThisWindow();
    onClick?.();
  });
  return () => {
    clearTimeout(unshown);
    notification.close();
  };
}
