import { Unplug } from "lucide-react";
import { useConnection } from "./connection.ts";

export function ReconnectingMark() {
  const interrupted = useConnection((connection) => connection.interrupted);
  if (!interrupted) return null;
  return (
    <span role="status" className="chip warning" title="Your sessions keep running meanwhile.">
      <Unplug /> Reconnecting…
    </span>
  );
}
