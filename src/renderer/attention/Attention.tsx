import { BellPlus, Hand } from "lucide-react";
import { useEffect, useState } from "react";
import { shortcutOf } from "../commands/shortcuts.ts";
import { needsYou } from "../sessions/status.ts";
import { useStatuses } from "../sessions/statuses.ts";
import { IconButton } from "../ui/IconButton.tsx";
import { jumpToNext } from "./jump.ts";
import { notificationPermission } from "./notify.ts";
import "./attention.css";

type Props = { projectName: string | undefined; offersNotifications?: boolean };

/** How many need you: on a button, in the window's title and on the app's badge. */
export function Attention({ projectName, offersNotifications = true }: Props) {
  const count = useStatuses(({ all }) => all.filter(needsYou).length);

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
        <button
          type="button"
          className="button needs-you figure"
          title={`Go to the next (${shortcutOf("next-needing-you")})`}
          onClick={jumpToNext}
        >
          <Hand /> {count} {count === 1 ? "needs" : "need"} you
        </button>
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
