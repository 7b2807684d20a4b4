import { Moon } from "lucide-react";
import type { Session } from "../../../protocol/sessions.ts";
import { Button } from "../../ui/Button.tsx";

function describe(sessions: Session[]): string {
  const [only] = sessions;
  if (only && sessions.length === 1) {
    if (only.sleepRefusal) return `Forcing it could lose work. ${only.sleepRefusal}`;
    const kept = only.agent ? "conversation" : "folder";
    return `It gives back the same memory, and keeps its node, screen and ${kept}.`;
  }
  const refusing = sessions.filter(({ sleepRefusal }) => sleepRefusal).length;
  const rest = refusing > 0 ? ` ${refusing} would lose work, and will stay awake.` : "";
  return `They keep their nodes, screens and conversations.${rest}`;
}

type Props = { sessions: Session[]; sparing: boolean; onSleep(force: boolean): void };

/** The first choice of the End dialog. */
export function SleepOffer({ sessions, sparing, onSleep }: Props) {
  const force = sessions.length === 1 && Boolean(sessions[0]?.sleepRefusal);
  return (
    <div className="sleep-offer" data-force={force}>
      <Moon />
      <p>
        <strong>Sleep instead</strong>
        {describe(sessions)}
      </p>
      <Button
        look={force ? "" : "primary"}
        disabled={sparing}
        title={sparing ? "A sleep ends every member, unticked ones too." : undefined}
        onClick={() => onSleep(force)}
      >
        {force ? "Force sleep" : "Sleep"}
      </Button>
    </div>
  );
}
