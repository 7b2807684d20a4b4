import { Moon, Terminal } from "lucide-react";
import { TurnMark } from "../agents/TurnMark.tsx";
import type { Status } from "./status.ts";

export function StatusMark({ status }: { status: Status | undefined }) {
  if (status?.turn && !status.asleep) return <TurnMark turn={status.turn} />;
  return (
    <span className="mark" aria-hidden>
      {status?.asleep ? <Moon /> : <Terminal />}
    </span>
  );
}
