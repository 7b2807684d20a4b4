import type { MachineStatus } from "../../protocol/machines.ts";
import { usePending } from "../ui/use-pending.ts";
import { connectMachine } from "./actions.ts";
import { connectLabel } from "./wording.ts";

export function ConnectButton({ machine, onConnected }: { machine: MachineStatus; onConnected(): void }) {
  const [pending, run] = usePending();
  async function connect() {
    if ((await connectMachine(machine.id)).ok) onConnected();
  }
  return (
    <button type="button" className="button" aria-busy={pending} onClick={() => run(connect)}>
      {pending ? "Connecting…" : connectLabel(machine.link)}
    </button>
  );
}
