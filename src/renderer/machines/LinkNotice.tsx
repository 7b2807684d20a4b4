import type { LinkState, MachineStatus } from "../../protocol/machines.ts";
import { Notice } from "../ui/Notice.tsx";
import { focusTerminal } from "../workspace/navigation.ts";
import { ConnectButton } from "./ConnectButton.tsx";
import { useMachineName } from "./machines.ts";
import { LINKS } from "./wording.ts";

function titleOf(link: LinkState, name: string): string {
  if (link === "connecting") return `Connecting to ${name}…`;
  if (link === "reconnecting") return `Reconnecting to ${name}…`;
  return link === "off" ? `Disconnected from ${name}` : `Could not connect to ${name}`;
}

/** Takes a terminal's place while its link is down, so that there is nothing to type into. */
export function LinkNotice({ machine, nodeId }: { machine: MachineStatus; nodeId: string }) {
  const { link, reason } = machine;
  const name = useMachineName(machine.id);
  const { icon, tone } = LINKS[link];
  const text = [reason, "Moorage has ended nothing there. Typing is refused until the link is back."];
  return (
    <Notice icon={icon} tone={tone} title={titleOf(link, name)} text={text.filter(Boolean).join("\n")}>
      {link !== "connecting" && <ConnectButton machine={machine} onConnected={() => focusTerminal(nodeId)} />}
    </Notice>
  );
}
