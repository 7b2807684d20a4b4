import { LoaderCircle, Sun } from "lucide-react";
import { useShallow } from "zustand/react/shallow";
import { plural } from "../../protocol/format.ts";
import { useCommand } from "../commands/registry.ts";
import { usePending } from "../ui/use-pending.ts";
import { useWorkspace } from "../workspace/workspace.ts";
import { wakeAll } from "./waking.ts";

export function WakeAllButton() {
  const nodeIds = useWorkspace(
    useShallow(({ nodes }) => nodes.filter(({ state }) => state === "asleep").map(({ id }) => id)),
  );
  const [waking, run] = usePending();
  const wake = () => run(() => wakeAll(nodeIds));
  useCommand("wake-all", nodeIds.length > 0 && wake);
  if (nodeIds.length === 0 && !waking) return null;
  return (
    <button
      type="button"
      className="button small quiet"
      title={`${plural(nodeIds.length, "node is", "nodes are")} asleep. They wake a few at a time, while memory lasts.`}
      aria-busy={waking}
      onClick={wake}
    >
      {waking ? <LoaderCircle className="spinning" /> : <Sun />} Wake all
    </button>
  );
}
