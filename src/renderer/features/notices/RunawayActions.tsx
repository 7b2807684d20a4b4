import type { Notice } from "../../../protocol/notices.ts";
import { endByIdentity } from "../../actions/end-processes.ts";
import { usePending } from "../../ui/use-pending.ts";
import { useScope } from "../../window/context.tsx";

type Props = { runaway: NonNullable<Notice["runaway"]>; onIgnore(): void };

export function RunawayActions({ runaway: { machine, process, paused }, onIgnore }: Props) {
  const scope = useScope();
  const [pending, run] = usePending();
  const togglePause = () =>
    scope.callOrReport(`Could not ${paused ? "continue" : "pause"} it`, "process.pause", {
      machine,
      process,
      paused: !paused,
    });
  async function end() {
    const report = await endByIdentity(scope, machine, process);
    if (report) scope.toasts.show(report);
  }
  return (
    <>
      <button type="button" className="button" aria-busy={pending} onClick={() => run(togglePause)}>
        {paused ? "Continue" : "Pause"}
      </button>
      <button type="button" className="button" aria-busy={pending} onClick={() => run(end)}>
        End only it
      </button>
      {/* Ignoring a paused process would hide the only way to let it continue. */}
      {!paused && (
        <button type="button" className="button quiet" onClick={onIgnore}>
          Ignore
        </button>
      )}
    </>
  );
}
