import { BellPlus, Hand } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { needsYou } from "../../supervisor/status.ts";
import { Button, IconButton } from "../../ui/Button.tsx";
import { useCommand, useScopes, useShortcutOf, withKeys } from "../../window/context.tsx";
import { type Listed, useJoinedSessions } from "../../window/joined-sessions.ts";
import { isViewer } from "../../window/reach.ts";
import { nodeIdAround } from "../../window/selection.ts";
import { notificationPermission } from "./notifications.ts";

/** A viewer cannot answer. */
const needsAnswer = ({ scope, status }: Listed): boolean => needsYou(status) && !isViewer(scope);

/** The first after that one, going round, so that one key visits each in turn. */
function nextNeedingYou(all: Listed[], afterKey: string | null): Listed | undefined {
  const start = all.findIndex(({ key }) => key === afterKey) + 1;
  const waiting = [...all.slice(start), ...all.slice(0, start)].filter(needsAnswer);
  return waiting.find(({ status }) => status.nodeId !== null) ?? waiting[0];
}

type Props = { projectName: string | undefined; offersNotifications?: boolean };

/** How many need you: on a button, in the window's title and on the app's badge. */
export function Attention({ projectName, offersNotifications = true }: Props) {
  const shortcutOf = useShortcutOf();
  const front = useScopes((scopes) => scopes.front);
  const all = useJoinedSessions();
  const count = all.filter(needsAnswer).length;
  const lastKey = useRef<string | null>(null);

  function jumpToNext() {
    const focusedNodeId = document.activeElement && nodeIdAround(document.activeElement);
    const focused =
      focusedNodeId && all.find(({ scope, status }) => scope === front && status.nodeId === focusedNodeId);
    const next = nextNeedingYou(all, focused ? focused.key : lastKey.current);
    if (!next) return;
    lastKey.current = next.key;
    next.scope.navigation.travelToSession(next.status);
  }
  useCommand("next-needing-you", jumpToNext);

  useEffect(() => {
    const title = projectName ? `${projectName} – Moorage` : "Moorage";
    document.title = count > 0 ? `(${count}) ${title}` : title;
  }, [projectName, count]);

  useEffect(() => {
    // A browser may refuse a badge to a page that is not installed. The title still has the count.
    if ("setAppBadge" in navigator) navigator.setAppBadge(count).catch(() => {});
  }, [count]);

  return (
    <>
      {count > 0 && (
        <Button
          look="warning figure"
          title={withKeys("Go to the next", shortcutOf("next-needing-you"))}
          onClick={jumpToNext}
        >
          <Hand /> {count} {count === 1 ? "needs" : "need"} you
        </Button>
      )}
      {offersNotifications && <AllowNotifications />}
    </>
  );
}

function AllowNotifications() {
  const [permission, setPermission] = useState(notificationPermission);
  if (permission !== "default") return null;
  return (
    <IconButton
      icon={BellPlus}
      label="Allow notifications"
      onClick={async () => setPermission(await Notification.requestPermission())}
    />
  );
}
