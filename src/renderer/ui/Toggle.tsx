import { Switch } from "radix-ui";
import "./switch.css";

type Props = { id: string; on: boolean; disabled?: boolean; onChange(on: boolean): void };

export function Toggle({ id, on, disabled, onChange }: Props) {
  return (
    <Switch.Root id={id} className="switch" checked={on} disabled={disabled} onCheckedChange={onChange}>
      <Switch.Thumb />
    </Switch.Root>
  );
}
