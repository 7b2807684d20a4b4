import { Cable } from "lucide-react";
import type { SessionRef } from "../../../../protocol/names.ts";
import { onSupervisor } from "../../../actions/on-supervisor.ts";
import { addressOfPort, openRemotePort } from "../../../actions/ports.ts";
import { useForwards } from "../../../parts/forwards.tsx";
import { useIsViewer } from "../../../supervisor/context.ts";
import { Button } from "../../../ui/Button.tsx";
import { PopoverMenu } from "../../../ui/menus.tsx";
import { useIsPhone } from "../../../ui/platform.ts";
import { useScope } from "../../../window/context.tsx";

type Place = { machine: string; session: SessionRef | null };

/** More than fit beside a title stand behind one button. */
export function PortLinks({ ports, ...place }: Place & { ports: number[] | null }) {
  const fitting = useIsPhone() ? 1 : 2;
  if (!ports?.length) return null;
  const links = <Links ports={ports} {...place} />;
  if (ports.length <= fitting) return links;
  const trigger = <Button className="chip port figure">{ports.length} ports</Button>;
  return (
    <PopoverMenu label="Ports" className="all-ports" trigger={trigger}>
      {links}
    </PopoverMenu>
  );
}

function Links({ ports, ...place }: Place & { ports: number[] }) {
  const scope = useScope();
  const isViewer = useIsViewer();
  return (
    <span className="ports">
      {ports.map((port) =>
        isViewer ? (
          <span key={port} className="chip figure">
            :{port}
          </span>
        ) : scope.supervisor.isElsewhere(place.machine) ? (
          <RemotePort key={port} {...place} port={port} />
        ) : (
          <a
            key={port}
            className="chip port figure"
            href={`http://localhost:${port}`}
            title={`Open http://localhost:${port}${onSupervisor(scope)}`}
            target="_blank"
            rel="noopener noreferrer"
          >
            :{port}
          </a>
        ),
      )}
    </span>
  );
}

/** A link to localhost would open whatever listens on that port here. */
function RemotePort({ machine, session, port }: Place & { port: number }) {
  const scope = useScope();
  const [forward] = useForwards((each) => each.machine === machine && each.port === port);
  const title = forward
    ? `Open localhost:${forward.localPort}${onSupervisor(scope)}`
    : `Forward port ${port} of ${scope.supervisor.nameOfMachine(machine)}, and open it`;
  return (
    <Button
      className="chip port figure"
      title={title}
      onClick={({ detail }) =>
        detail > 1 || openRemotePort(scope, { machine, url: addressOfPort(port), session })
      }
    >
      {forward && <Cable />}:{port}
      {forward && forward.localPort !== port && ` → ${forward.localPort}`}
    </Button>
  );
}
