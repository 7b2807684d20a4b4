import { Hourglass } from "lucide-react";
import { type Status, titleOf } from "../sessions/status.ts";
import { cancelFinishing } from "./requests.ts";

export function CancelFinishing({ status, compact = false }: { status: Status; compact?: boolean }) {
  return (
    <button
      type="button"
      className="chip nodrag"
      aria-label={`Cancel finishing ${titleOf(status)}`}
      title="Finishing: it goes to sleep when its turn and its jobs end. Click to cancel."
      onClick={() => cancelFinishing([status])}
    >
      <Hourglass /> {!compact && "finishing"}
    </button>
  );
}
