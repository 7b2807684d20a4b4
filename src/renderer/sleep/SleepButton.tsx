import { Moon } from "lucide-react";
import { IconButton } from "../ui/IconButton.tsx";
import { usePending } from "../ui/use-pending.ts";

export function SleepButton({ name, onSleep }: { name: string; onSleep(): Promise<void> }) {
  const [sleeping, run] = usePending();
  return (
    <IconButton
      icon={Moon}
      className="nodrag"
      label={`Sleep ${name}`}
      busy={sleeping}
      onClick={() => run(onSleep)}
    />
  );
}
