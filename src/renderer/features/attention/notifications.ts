import { joinFacts } from "../../parts/figures.tsx";
import { UNREAD_NAMES } from "../../parts/marks.tsx";
import type { Status } from "../../supervisor/status.ts";
import type { Report } from "../../ui/Message.tsx";
import { inDesktopShell, onMac } from "../../ui/platform.ts";
import { follow } from "../../ui/stores.ts";
import { keyOfScope } from "../../window/context.tsx";
import { joinSessions } from "../../window/joined-sessions.ts";
import { isViewer } from "../../window/reach.ts";
import type { Scope } from "../../window/scope.ts";
import { showThisWindow } from "../../window/window.ts";

const SHOWN_WITHIN_MS = 3000;
/** What one relay may raise. Its host is not trusted, and the inbox has the rest. */
const OF_A_RELAY = { most: 10, withinMs: 60_000, textLength: 200 };

const NOT_SHOWN: Report = {
  tone: "warning",
  title: "The system did not show a notification",
  details: [
    onMac
      ? "Moorage bounces its icon instead. The app must be signed, and allowed under Notifications in System Settings."
      : "Moorage flashes its icon instead. The desktop needs a notification service, which must allow Moorage.",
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

/** Returns what words a scope's notification for the desktop, or gives null if it has raised too many. */
function createGate(scope: Scope): (content: Content) => Content | null {
  const { relay } = scope.supervisor;
  if (!relay) return (content) => content;
  const { most, withinMs, textLength } = OF_A_RELAY;
  let raisedAt: number[] = [];
  return (content) => {
    raisedAt = raisedAt.filter((at) => performance.now() - at < withinMs);
    if (raisedAt.length >= most) return null;
    const isLast = raisedAt.push(performance.now()) === most;
    return {
      ...content,
      title: `${relay.destination}: ${content.title.slice(0, textLength)}`,
      body:
        content.body.slice(0, textLength) +
        (isLast ? "\nFor a minute, any more are only in the window." : ""),
      tag: `relay ${keyOfScope(scope)} ${content.tag}`,
    };
  };
}

/** Returns what raises the `news`, and withdraws each earlier one whose tag no longer stands. */
function keepRaised(signal: AbortSignal, raise: (content: Content) => (() => void) | null) {
  const raised = new Map<string, (() => void) | null>();
  function update(standing: Set<string | null>, news: Content[]) {
    for (const [tag, withdraw] of raised) {
      if (standing.has(tag)) continue;
      withdraw?.();
      raised.delete(tag);
    }
    // The permission is asked last, since the window stands still until the browser has answered.
    for (const content of news)
      if (!raised.has(content.tag) && notificationPermission() === "granted")
        raised.set(content.tag, raise(content));
  }
  signal.addEventListener("abort", () => update(new Set(), []));
  return update;
}

const unreadTagOf = ({ id, nodeId, unread }: Status): string | null =>
  unread && `${nodeId ?? id}/${unread.kind}/${unread.at}`;

/** One desktop notification for each unread mark and each urgent notice, for as long as that stands. */
export function raiseNotifications(scope: Scope, allScopes: () => Scope[]): void {
  const { supervisor, navigation, toasts, signal } = scope;
  let saidThatTheyFail = false;
  function callAttention() {
    window.open("/call-attention");
    if (!saidThatTheyFail) toasts.show(NOT_SHOWN);
    saidThatTheyFail = true;
  }

  const gate = createGate(scope);
  function raise(content: Content) {
    const worded = isViewer(scope) ? null : gate(content);
    return worded && notify(worded, callAttention);
  }

  const names = supervisor.names.getState;
  const contentOf = (status: Status, tag: string): Content => ({
    title:
      status.unread?.text ??
      `${status.agent?.label ?? (status.unread?.kind === "alert" ? "A terminal" : "An agent")} ${UNREAD_NAMES[status.unread?.kind ?? "needs-you"]}`,
    body: joinFacts(names().short(status), names().projectOf(status)),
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

  const updateUnread = keepRaised(signal, raise);
  follow(supervisor.statuses, signal, (now, before) => {
    // What a connection's first snapshot holds is not news.
    const known = new Set((before.current ? before : now).all.map(unreadTagOf));
    const muted = supervisor.workspace.getState().projects.flatMap(({ id, muted }) => (muted ? id : []));
    const isNews = (status: Status) =>
      status.unread !== null && !muted.includes(status.projectId ?? "") && !known.has(unreadTagOf(status));
    // A session that several supervisors list is told of by the one that shows it.
    const news = (now.all.some(isNews) ? joinSessions(allScopes()) : []).flatMap(
      ({ scope: shownBy, status }) =>
        shownBy === scope && isNews(status) ? contentOf(status, unreadTagOf(status) ?? "") : [],
    );
    updateUnread(new Set(now.all.map(unreadTagOf)), news);
  });

  const updateUrgent = keepRaised(signal, raise);
  follow(supervisor.notices, signal, (notices) => {
    const urgent = notices.flatMap(({ id, title, text, urgent }) =>
      urgent ? { title, body: text, tag: id } : [],
    );
    updateUrgent(new Set(notices.map(({ id }) => id)), urgent);
  });
}
