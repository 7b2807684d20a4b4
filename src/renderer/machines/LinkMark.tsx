import { isDown, isRemote, useMachine, useMachineName } from "./machines.ts";
import { LINKS } from "./wording.ts";
import "./machines.css";

/** Says that something is on another machine. Only a link that is down gets words. */
export function LinkMark({ machine, iconOnly }: { machine: string; iconOnly?: boolean }) {
  const status = useMachine(machine);
  const name = useMachineName(machine);
  if (!status || !isRemote(machine)) return null;
  const { icon: Icon, text, tone = "" } = LINKS[status.link];
  const label = `${name}: ${text}`;
  const inWords = isDown(status) && !iconOnly;
  return (
    <span
      className={`link-mark ${inWords ? "chip" : ""} ${tone}`}
      role="img"
      aria-label={label}
      title={status.reason ?? label}
    >
      <Icon /> {inWords && text}
    </span>
  );
}
