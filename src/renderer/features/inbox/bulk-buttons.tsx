import { Hourglass, Sun } from "lucide-react";
import { groupBy } from "../../../protocol/collections.ts";
import { plural } from "../../../protocol/format.ts";
import { cancelFinishing, sleepInBulk } from "../../actions/bulk-sleep.ts";
import { wakeAll } from "../../actions/wake.ts";
import { Button } from "../../ui/Button.tsx";
import { type Listed, useJoinedSessions } from "../../window/joined-sessions.ts";
import { mayChange } from "../../window/reach.ts";

const HINTS = {
  idle: "Put the idle sessions to sleep",
  all: "Put every session to sleep, busy ones when they finish",
};

const byScope = (sessions: Listed[]) => [...groupBy(sessions, ({ scope }) => scope)];

/** Each supervisor is asked for its own sessions, and has its own confirmation. */
export function BulkButtons() {
  const sessions = useJoinedSessions().filter(({ scope }) => mayChange(scope));
  const finishing = sessions.filter(({ status }) => status.finishing);
  const asleep = sessions.filter(({ status }) => status.asleep && !status.unreachable);
  const awake = sessions.filter(({ status }) => status.nodeId && !status.asleep);
  return (
    <>
      {finishing.length > 0 && (
        <Button
          look="small quiet figure"
          onClick={() =>
            byScope(finishing).map(([scope, own]) =>
              cancelFinishing(
                scope,
                own.map(({ status }) => status),
              ),
            )
          }
        >
          <Hourglass /> Cancel {finishing.length} finishing
        </Button>
      )}
      {asleep.length > 0 && (
        <Button
          look="small quiet"
          title={`${plural(asleep.length, "node is", "nodes are")} asleep. They wake a few at a time, while memory lasts.`}
          busyText="Waking…"
          onRun={() => Promise.all(byScope(asleep).map(([scope]) => wakeAll(scope)))}
        >
          <Sun /> Wake all
        </Button>
      )}
      {(["idle", "all"] as const).map((which) => (
        <Button
          key={which}
          look="small quiet"
          title={HINTS[which]}
          disabled={awake.length === 0}
          onRun={async () => {
            for (const [scope] of byScope(awake)) if (!(await sleepInBulk(scope, which))) return;
          }}
        >
          Sleep {which}
        </Button>
      ))}
    </>
  );
}
