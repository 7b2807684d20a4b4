import { Copy } from "lucide-react";
import { forwardOf } from "../../../parts/port-forward.ts";
import { copy } from "../../../parts/terminal/clipboard.ts";
import { isRemote } from "../../../supervisor/machines.ts";
import { Button } from "../../../ui/Button.tsx";
import { PopoverMenu } from "../../../ui/menus.tsx";
import { useScope } from "../../../window/context.tsx";

export function PortLinks({ machine, ports }: { machine: string; ports: number[] | null }) {
  if (!ports?.length) return null;
  return (
    <span className="ports">
      {ports.map((port) =>
        isRemote(machine) ? (
          <RemotePort key={port} machine={machine} port={port} />
        ) : (
          <a
            key={port}
            className="chip port figure"
            href={`http://localhost:${port}`}
            title={`Open http://localhost:${port}`}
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
function RemotePort({ machine, port }: { machine: string; port: number }) {
  const scope = useScope();
  const { command, localPort } = forwardOf(scope.supervisor, machine, port);
  const title = `Port ${port} is on ${scope.supervisor.nameOfMachine(machine)}`;
  return (
    <PopoverMenu
      label={title}
      trigger={
        <Button className="chip port figure" title={title}>
          :{port}
        </Button>
      }
    >
      <div className="port-forward">
        <p>
          {title}. Run this here, and then open localhost:{localPort}.
        </p>
        <p className="command-box command well">{command}</p>
        <Button onClick={() => copy(scope, command)}>
          <Copy /> Copy command
        </Button>
      </div>
    </PopoverMenu>
  );
}
