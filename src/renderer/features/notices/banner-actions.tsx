import { ChevronDown, Sun } from "lucide-react";
import type { Notice } from "../../../protocol/notices.ts";
import { endByIdentity } from "../../actions/end-processes.ts";
import { wakeAll, wakeOrReport } from "../../actions/wake.ts";
import { Button } from "../../ui/Button.tsx";
import { PopoverMenu } from "../../ui/menus.tsx";
import { useScope } from "../../window/context.tsx";

type Props = { runaway: NonNullable<Notice["runaway"]>; onIgnore(): void };

export function RunawayActions({ runaway: { machine, process, paused, pauseTerms }, onIgnore }: Props) {
  const scope = useScope();
  async function togglePause() {
    if (!paused && pauseTerms) {
      const summary = "It was typed at a shell's prompt, and is in front there.";
      const asked = {
        title: `Pause process ${process.pid}?`,
        summary,
        cautions: [pauseTerms],
        action: "Pause, as Ctrl+Z does",
      };
      if (!(await scope.confirmation.ask({ about: "risk", ...asked }))) return;
    }
    await scope.callOrReport(`Could not ${paused ? "continue" : "pause"} it`, "process.pause", {
      machine,
      process,
      paused: !paused,
    });
  }
  const end = async () => scope.toasts.show(await endByIdentity(scope, machine, process));
  return (
    <>
      <Button onRun={togglePause}>
        {paused ? (pauseTerms ? "Continue in the background" : "Continue") : pauseTerms ? "Pause…" : "Pause"}
      </Button>
      <Button onRun={end}>End only it</Button>
      {/* Ignoring a paused process would hide the only way to let it continue. */}
      {!paused && (
        <Button look="quiet" onClick={onIgnore}>
          Ignore
        </Button>
      )}
    </>
  );
}

export function WakeActions({ nodes }: { nodes: NonNullable<Notice["wake"]> }) {
  const scope = useScope();
  const [only] = nodes;
  const nodeIds = nodes.map(({ nodeId }) => nodeId);
  if (only && nodes.length === 1) {
    return (
      <Button look="banner-wake" onRun={() => wakeOrReport(scope, only.nodeId, only.title)}>
        <span className="truncate">Wake “{only.title}”</span>
      </Button>
    );
  }
  return (
    <>
      <PopoverMenu
        label="Put to sleep by the reaper"
        trigger={
          <Button>
            Wake one <ChevronDown />
          </Button>
        }
      >
        {nodes.map(({ nodeId, title }) => (
          <Button
            key={nodeId}
            className="menu-item wake-item"
            onClick={() => wakeOrReport(scope, nodeId, title)}
          >
            <Sun className="muted" /> <span className="truncate">{title}</span>
          </Button>
        ))}
      </PopoverMenu>
      <Button onRun={() => wakeAll(scope, nodeIds)}>Wake these {nodes.length}</Button>
    </>
  );
}
