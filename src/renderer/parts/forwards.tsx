import { Cable, ExternalLink, X } from "lucide-react";
import type { ReactNode } from "react";
import { useStore } from "zustand";
import { useShallow } from "zustand/react/shallow";
import { plural } from "../../protocol/format.ts";
import type { Forward } from "../../protocol/forwards.ts";
import type { SessionRef } from "../../protocol/names.ts";
import { onSupervisor } from "../actions/on-supervisor.ts";
import { addressOfPort, openRemotePort, stopForward } from "../actions/ports.ts";
import { useMachineName, useNames, useStatuses, useSupervisor } from "../supervisor/context.ts";
import { Button, IconButton } from "../ui/Button.tsx";
import { PopoverMenu } from "../ui/menus.tsx";
import { useScope } from "../window/context.tsx";
import "./forwards.css";

/** In any of its runs, since a dev server is started again after a sleep. */
const isOf = ({ session }: Forward, { machine, socket, name }: SessionRef) =>
  session?.name === name && session.machine === machine && session.socket === socket;

export const useForwards = (wanted: (forward: Forward) => boolean): Forward[] =>
  useStore(
    useSupervisor().forwards,
    useShallow((all) => all.filter(wanted)),
  );

function ForwardRow({ forward }: { forward: Forward }) {
  const scope = useScope();
  const { machine, port, localPort, session, trouble } = forward;
  const machineName = useMachineName(machine);
  const names = useNames();
  const title = useStatuses(({ all }) => {
    const status = all.find(({ ref }) => isOf(forward, ref));
    return status ? names.of(status) : session && `${session.name}, no longer listed`;
  });
  const place = title ? `${machineName} · ${title}` : machineName;
  return (
    <li className="forward row">
      <div className="list-text">
        <p className="figure truncate">
          :{port} → localhost:{localPort}
        </p>
        <p className="caption truncate" title={place}>
          {place}
        </p>
        {trouble && <p className="forward-trouble warning">{trouble}</p>}
      </div>
      <IconButton
        icon={ExternalLink}
        label={`Open port ${port}`}
        onClick={({ detail }) =>
          detail > 1 || openRemotePort(scope, { machine, url: addressOfPort(port), session })
        }
      />
      <IconButton icon={X} label={`Stop forwarding port ${port}`} onRun={() => stopForward(scope, forward)} />
    </li>
  );
}

function ForwardMenu({ forwards, trigger }: { forwards: Forward[]; trigger: ReactNode }) {
  const scope = useScope();
  return (
    <PopoverMenu label="Forwarded ports" className="popover-menu forwards" trigger={trigger}>
      <p className="list-remark">Forwarded to localhost{onSupervisor(scope)}</p>
      <ul>
        {forwards.map((forward) => (
          <ForwardRow key={`${forward.port} ${forward.machine}`} forward={forward} />
        ))}
      </ul>
    </PopoverMenu>
  );
}

const toneOf = (forwards: Forward[]) => (forwards.some(({ trouble }) => trouble) ? "warning" : "");

/** In the header of a node. */
export function SessionForwards({ session }: { session: SessionRef }) {
  const forwards = useForwards((forward) => isOf(forward, session));
  const [first, ...more] = forwards;
  if (!first) return null;
  const label = `Forwarded: ${forwards.map(({ port }) => port).join(", ")}`;
  const trigger = (
    <Button className={`chip nodrag figure ${toneOf(forwards)}`} aria-label={label} title={label}>
      <Cable />
      <span className="forward-numbers">
        :{first.port}
        {more.length > 0 && ` +${more.length}`}
      </span>
    </Button>
  );
  return <ForwardMenu forwards={forwards} trigger={trigger} />;
}

/** Every forward, so that one whose session has ended can still be found. */
export function AllForwards() {
  const forwards = useForwards(() => true);
  if (forwards.length === 0) return null;
  const label = plural(forwards.length, "forwarded port");
  const trigger = (
    <Button look={`quiet all-forwards ${toneOf(forwards)}`} aria-label={label} title={label}>
      <Cable /> {forwards.length}
    </Button>
  );
  return <ForwardMenu forwards={forwards} trigger={trigger} />;
}
