import { CircleAlert } from "lucide-react";
import { ConnectButton } from "../machines/ConnectButton.tsx";
import { isDown, useMachine } from "../machines/machines.ts";
import { Notice } from "../ui/Notice.tsx";

type Props = { machine: string; reason: string; onConnected(): void };

export function SweepFailure({ machine, reason, onConnected }: Props) {
  const status = useMachine(machine);
  return (
    <Notice role="alert" tone="failure" icon={CircleAlert} title="Could not measure" text={reason}>
      {status && isDown(status) && <ConnectButton machine={status} onConnected={onConnected} />}
    </Notice>
  );
}
