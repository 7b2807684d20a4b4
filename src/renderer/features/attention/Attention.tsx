import { BellPlus, Hand } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { useStatuses } from "../../supervisor/context.ts";
import { needsYou, type Status } from "../../supervisor/status.ts";
import { Button, IconButton } from "../../ui/Button.tsx";
import { shortcutOf } from "../../window/commands.ts";
import { useCommand, useScope } from "../../window/context.tsx";
import { nodeIdAround } from "../../window/selection.ts";
import { notificationPermission } from "./notifications.ts";

/** The first after that node, going round, so that one key visits each in turn. */
function nextNeedingYou(all: Status[], afterNodeId: string | null): Status | undefined {
  const start = afterNodeId === null ? 0 : all.findIndex(({ nodeId }) => nodeId === afterNodeId) + 1;
  const waiting = [...all.slice(start), ...all.slice(0, start)].filter(needsYou);
  return waiting.find(({ nodeId }) => nodeId !== null) ?? waiting[0];
}

type Props = { projectName: string | undefined; offersNotifications?: boolean };

/** How many need you: on a button, in the window's title and on the app's badge. */
export function Attention({ projectName, offersNotifications = true }: Props) {
  const { supervisor, navigation } = useScope();
  const count = useStatuses(({ all }) => all.filter(needsYou).length);
  const lastNodeId = useRef<string | null>(null);

  function jumpToNext() {
    const focusedNodeId = document.activeElement && nodeIdAround(document.activeElement);
    const next = nextNeedingYou(supervisor.statuses.getState().all, focusedNodeId ?? lastNodeId.current);
    if (!next) return;
    lastNodeId.current = next.nodeId;
    navigation.travelToSession(next);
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
          title={`Go to the next (${shortcutOf("next-needing-you")})`}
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
