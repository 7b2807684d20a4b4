import { Hourglass, LoaderCircle, Sun } from "lucide-react";
import { useShallow } from "zustand/react/shallow";
import { plural } from "../../../protocol/format.ts";
import { cancelFinishing, sleepInBulk } from "../../actions/bulk-sleep.ts";
import { wakeAll } from "../../actions/wake.ts";
import { useStatuses, useWorkspace } from "../../supervisor/context.ts";
import { Button, usePending } from "../../ui/Button.tsx";
import { useCommand, useScope } from "../../window/context.tsx";

const HINTS = {
  idle: "Put the idle sessions to sleep",
  all: "Put every session to sleep, busy ones when they finish",
};

export function BulkSleepButtons({ disabled }: { disabled: boolean }) {
  const scope = useScope();
  const finishing = useStatuses(useShallow(({ all }) => all.filter((status) => status.finishing)));
  const [sleeping, run] = usePending();
  return (
    <>
      {finishing.length > 0 && (
        <Button look="small quiet figure" onClick={() => cancelFinishing(scope, finishing)}>
          <Hourglass /> Cancel {finishing.length} finishing
        </Button>
      )}
      {(["idle", "all"] as const).map((which) => (
        <button
          key={which}
          type="button"
          className="button small quiet"
          title={HINTS[which]}
          disabled={disabled}
          aria-busy={sleeping}
          onClick={() => run(() => sleepInBulk(scope, which))}
        >
          Close {which}
        </button>
      ))}
    </>
  );
}

export function WakeAllButton() {
  const scope = useScope();
  const nodeIds = useWorkspace(
    useShallow(({ nodes }) => nodes.filter(({ state }) => state === "asleep").map(({ id }) => id)),
  );
  const [waking, run] = usePending();
  const wake = () => run(() => wakeAll(scope, nodeIds));
  useCommand("wake-all", nodeIds.length > 0 && wake);
  if (nodeIds.length === 0 && !waking) return null;
  return (
    <Button
      look="small quiet"
      title={`${plural(nodeIds.length, "node is", "nodes are")} asleep. They wake a few at a time, while memory lasts.`}
      aria-busy={waking}
      onClick={wake}
    >
      {waking ? <LoaderCircle className="spinning" /> : <Sun />} Wake all
    </Button>
  );
}
