import { useStore } from "zustand";
import type { MachineStatus } from "../../../protocol/machines.ts";
import { LOCAL } from "../../../protocol/places.ts";
import { connectMachine } from "../../actions/machines.ts";
import { LINKS } from "../../parts/machine.tsx";
import { useMachine, useWorkspace } from "../../supervisor/context.ts";
import { isDown } from "../../supervisor/machines.ts";
import { Button } from "../../ui/Button.tsx";
import { Message } from "../../ui/Message.tsx";
import { Placeholder, Waiting } from "../../ui/Placeholder.tsx";
import { formatAge, useClock } from "../../ui/time.ts";
import { useScope, useScopes } from "../../window/context.tsx";

function titleOf({ link, label }: MachineStatus): string {
  if (link === "connecting") return `Connecting to ${label}…`;
  return link === "off" ? `Disconnected from ${label}` : `Moorage on ${label} is out of reach`;
}

/** Null at home, and while the relay answers. */
function useAbsence() {
  const { relay } = useScope().supervisor;
  const machine = useMachine(LOCAL);
  const seenAt = useStore(
    useScopes(({ home }) => home.supervisor.relays),
    (all) => all?.find(({ destination }) => destination === relay?.destination)?.seenAt,
  );
  const age = useClock((nowMs) => (seenAt ? `It was last heard from ${formatAge(nowMs - seenAt)}.` : ""));
  if (!relay || !machine || !isDown(machine)) return null;
  const details = [machine.reason ?? "", `${age} Nothing was ended from here.`.trim()];
  return { link: machine.link, title: titleOf(machine), details };
}

function TryAgain({ link }: Pick<MachineStatus, "link">) {
  const scope = useScope();
  return (
    <Button busyText="Connecting…" onRun={() => connectMachine(scope, LOCAL)}>
      {link === "off" ? "Connect" : "Try again"}
    </Button>
  );
}

/** In place of the canvas of a relay that has not answered since the window opened. Its nodes are not known. */
export function RelayUnheard() {
  const absence = useAbsence();
  if (!absence) return <Waiting size="large" title="Reading its projects…" />;
  const { link, title, details } = absence;
  const { icon, tone } = LINKS[link];
  return (
    <Placeholder role="status" size="large" icon={icon} tone={tone} title={title} text={details.join("\n")}>
      <TryAgain link={link} />
    </Placeholder>
  );
}

/** Above what a relay last showed. Where there is no canvas for `RelayUnheard` to replace, it is shown `always`. */
export function RelayAwayBanner({ always = false }: { always?: boolean }) {
  const absence = useAbsence();
  const loaded = useWorkspace((workspace) => workspace.loaded);
  if (!absence || !(loaded || always)) return null;
  const { link, ...words } = absence;
  return (
    <div className="banners">
      <Message tone={link === "off" ? "quiet" : "warning"} {...words}>
        <TryAgain link={link} />
      </Message>
    </div>
  );
}
