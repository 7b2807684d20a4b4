import { Undo2 } from "lucide-react";
import { PopoverMenu } from "../ui/PopoverMenu.tsx";
import { ConversationRow } from "./ConversationRow.tsx";
import { useEnded } from "./ended.ts";

export function RecentlyEnded() {
  const ended = useEnded((state) => state.ended);
  if (ended.length === 0) return null;
  return (
    <PopoverMenu
      label="Recently ended"
      trigger={
        <button
          type="button"
          className="button small quiet"
          aria-label="Recently ended"
          title="Recently ended"
        >
          <Undo2 /> <span className="when-wide">Recently ended</span>
        </button>
      }
    >
      {(leave) => (
        <>
          <h2 className="list-heading">Recently ended</h2>
          <ul>
            {ended.map(({ agent, id, label, title, project, endedAt }) => (
              <ConversationRow
                key={`${agent}/${id}`}
                request={{ agent, id }}
                title={title}
                details={`${label} · ${project}`}
                at={endedAt}
                onTravel={leave}
              />
            ))}
          </ul>
        </>
      )}
    </PopoverMenu>
  );
}
