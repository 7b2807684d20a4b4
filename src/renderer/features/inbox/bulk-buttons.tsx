import { Hourglass, Sun } from "lucide-react";
import { useShallow } from "zustand/react/shallow";
import { plural } from "../../../protocol/format.ts";
import { cancelFinishing, sleepInBulk } from "../../actions/bulk-sleep.ts";
import { wakeAll } from "../../actions/wake.ts";
import { useStatuses } from "../../supervisor/context.ts";
import { Button } from "../../ui/Button.tsx";
import { useScope } from "../../window/context.tsx";

const HINTS = {
  idle: "Put the idle sessions to sleep",
  all: "Put every session to sleep, busy ones when they finish",
};

export function BulkButtons() {
  const scope = useScope();
  const finishing = useStatuses(useShallow(({ all }) => all.filter((status) => status.finishing)));
  const asleep = useStatuses(
    ({ all }) => all.filter((status) => status.asleep && !status.unreachable).length,
  );
  const isAnyAwake = useStatuses(({ all }) => all.some((status) => status.nodeId && !status.asleep));
  return (
    <>
      {finishing.length > 0 && (
        <Button look="small quiet figure" onClick={() => cancelFinishing(scope, finishing)}>
          <Hourglass /> Cancel {finishing.length} finishing
        </Button>
      )}
      {asleep > 0 && (
        <Button
          look="small quiet"
          title={`${plural(asleep, "node is", "nodes are")} asleep. They wake a few at a time, while memory lasts.`}
          busyText="Waking…"
          onRun={() => wakeAll(scope)}
        >
          <Sun /> Wake all
        </Button>
      )}
      {(["idle", "all"] as const).map((which) => (
        <Button
          key={which}
          look="small quiet"
          title={HINTS[which]}
          disabled={!isAnyAwake}
          onRun={() => sleepInBulk(scope, which)}
        >
          Close {which}
        </Button>
      ))}
    </>
  );
}
