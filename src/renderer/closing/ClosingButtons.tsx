import { Hourglass } from "lucide-react";
import { useShallow } from "zustand/react/shallow";
import { useStatuses } from "../sessions/statuses.ts";
import { usePending } from "../ui/use-pending.ts";
import { cancelFinishing, closeSessions } from "./requests.ts";

const HINTS = {
  idle: "Put the idle sessions to sleep",
  all: "Put every session to sleep, busy ones when they finish",
};

export function ClosingButtons({ disabled }: { disabled: boolean }) {
  const finishing = useStatuses(useShallow(({ all }) => all.filter((status) => status.finishing)));
  const [closing, run] = usePending();
  return (
    <>
      {finishing.length > 0 && (
        <button
          type="button"
          className="button small quiet figure"
          onClick={() => cancelFinishing(finishing)}
        >
          <Hourglass /> Cancel {finishing.length} finishing
        </button>
      )}
      {(["idle", "all"] as const).map((which) => (
        <button
          key={which}
          type="button"
          className="button small quiet"
          title={HINTS[which]}
          disabled={disabled}
          aria-busy={closing}
          onClick={() => run(() => closeSessions(which))}
        >
          Close {which}
        </button>
      ))}
    </>
  );
}
