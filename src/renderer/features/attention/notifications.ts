import { joinFacts } from "../../parts/figures.tsx";
import { UNREAD_NAMES } from "../../parts/marks.tsx";
import { type Status, titleOf } from "../../supervisor/status.ts";
import type { Report } from "../../ui/Message.tsx";
import { follow } from "../../ui/stores.ts";
import type { Scope } from "../../window/scope.ts";
import { inDesktopShell, showThisWindow } from "../../window/window.ts";

const SHOWN_WITHIN_MS = 3000;

const NOT_SHOWN: Report = {
  tone: "warning",
  title: "The system did not show a notification",
  details: [
    "Moorage bounces or flashes its icon instead. On a Mac, the app must be signed, and allowed under Notifications in System Settings.",
  ],
};

type Content = { title: string; body: string; tag: string; onClick?(withdraw: () => void): void };

/** A page that is not a secure context has no notifications at all. */
export const notificationPermission = (): NotificationPermission =>
  "Notification" in window ? Notification.permission : "denied";

/**
 * Raises a notification, and returns what withdraws it. Every window raises it, and the tag makes them one.
 * In Electron the permission always reads `granted`, and a refusal by the system fires no event. So only
 * `show` proves that anyone was told.
 */
function notify({ title, body, tag, onClick }: Content, onUnshown: () => void): () => void {
  const notification = new Notification(title, { body, tag });
  const unshown = inDesktopShell ? setTimeout(onUnshown, SHOWN_WITHIN_MS) : undefined;
  function withdraw() {
    clearTimeout(unshown);
    notification.close();
  }
  // It closes unshown when another window's takes its place.
  for (const event of ["show", "close"]) notification.addEventListener(event, () => clearTimeout(unshown));
  notification.addEventListener("click", () => {
    showThisWindow();
    onClick?.(withdraw);
  });
  return withdraw;
}

/** Returns what raises the `news`, and withdraws each earlier one whose tag no longer stands. */
function keepRaised(signal: AbortSignal, onUnshown: () => void) {
  const raised = new Map<string, () => void>();
  function update(standing: Set<string | null>, news: Content[]) {
    for (const [tag, withdraw] of raised) {
      if (standing.has(tag)) continue;
      withdraw();
      raised.delete(tag);
    }
    // The permission is asked last, since the window stands still until the browser has answered.
    for (const content of news)
      if (!raised.has(content.tag) && notificationPermission() === "granted")
        raised.set(content.tag, notify(content, onUnshown));
  }
  signal.addEventListener("abort", () => update(new Set(), []));
  return update;
}

const unreadTagOf = ({ id, nodeId, unread }: Status): string | null =>
  unread && `${nodeId ?? id}/${unread.kind}/${unread.at}`;

/** One desktop notification for each unread mark and each urgent notice, for as long as that stands. */
export function raiseNotifications({ supervisor, navigation, toasts, signal }: Scope): void {
  let saidThatTheyFail = false;
  function callAttention() {
    window.open("/call-attention");
    if (!saidThatTheyFail) toasts.show(NOT_SHOWN);
    saidThatTheyFail = true;
  }

  const contentOf = (status: Status, tag: string): Content => ({
    title: `${status.agent?.label ?? "An agent"} ${UNREAD_NAMES[status.unread?.kind ?? "needs-you"]}`,
    body: joinFacts(titleOf(status), status.project),
    tag,
    onClick(withdraw) {
      navigation.travelToSession(
        supervisor.statuses
          .getState()
          .all.find(({ id, nodeId }) => (nodeId ?? id) === (status.nodeId ?? status.id)) ?? status,
      );
      withdraw();
    },
  });

  const updateUnread = keepRaised(signal, callAttention);
  follow(supervisor.statuses, signal, (now, before) => {
    // What a connection's first snapshot holds is not news.
    const known = new Set((before.current ? before : now).all.map(unreadTagOf));
    const news = now.all.flatMap((status) => {
      const tag = unreadTagOf(status);
      return tag === null || known.has(tag) ? [] : contentOf(status, tag);
    });
    updateUnread(new Set(now.all.map(unreadTagOf)), news);
  });

  const updateUrgent = keepRaised(signal, callAttention);
  follow(supervisor.notices, signal, (notices) => {
    const urgent = notices.flatMap(({ id, title, text, urgent }) =>
      urgent ? { title, body: text, tag: id } : [],
    );
    updateUrgent(new Set(notices.map(({ id }) => id)), urgent);
  });
}
