import { useStore } from "zustand";
import { formatBytes } from "../../../protocol/format.ts";
import { Button } from "../../ui/Button.tsx";
import { useScope } from "../../window/context.tsx";
import "./transfers.css";

const MOST_SHOWN = 2;

export function Transfers() {
  const { transfers } = useScope();
  const all = useStore(transfers);
  const hidden = all.slice(MOST_SHOWN);
  return (
    <>
      {all.slice(0, MOST_SHOWN).map(({ id, title, doneBytes, size, cancel }) => (
        <div key={id} className="message transfer">
          <div className="message-body">
            <p className="truncate" title={title}>
              {title}
            </p>
            <progress aria-label={title} value={doneBytes} max={size || 1} />
            <p className="caption" aria-hidden>
              {size === null ? "Starting" : `${formatBytes(doneBytes)} of ${formatBytes(size)}`}
            </p>
          </div>
          <Button onClick={cancel}>Cancel</Button>
        </div>
      ))}
      {hidden.length > 0 && (
        <div className="message transfer">
          <p className="message-body">And {hidden.length} more.</p>
          <Button onClick={transfers.cancelAll}>Cancel all</Button>
        </div>
      )}
    </>
  );
}
