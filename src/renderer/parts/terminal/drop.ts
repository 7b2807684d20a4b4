import { z } from "zod";
import { DROPPED_PATHS_EVENT } from "../../../protocol/commands.ts";
import { isRemote } from "../../supervisor/machines.ts";
import { paste } from "./clipboard.ts";
import { quotePath } from "./quote-path.ts";
import type { Surface } from "./surface.ts";

/** A dropped file is typed as its quoted path, and dropped text as a paste. */
export function acceptDrops({ scope, terminal, host, machine, signal }: Surface): void {
  // The desktop shell tells the paths just before the drop itself arrives.
  let paths: string[] = [];
  function notePaths(event: Event) {
    if (event instanceof CustomEvent) paths = z.array(z.string()).parse(JSON.parse(event.detail));
  }

  function onDrop(event: DragEvent) {
    event.preventDefault();
    terminal.focus();
    if (isRemote(machine) && event.dataTransfer?.files.length) {
      paths = [];
      const details = [
        `This terminal runs on ${scope.supervisor.nameOfMachine(machine)}. Copy the file there first, as with scp.`,
      ];
      scope.toasts.show({ tone: "warning", title: "The file is on another machine", details });
    } else if (paths.length > 0) paste(scope, terminal, `${paths.splice(0).map(quotePath).join(" ")} `);
    else if (event.dataTransfer?.files.length) {
      const details = ["A browser does not tell where a file lies. Type its path, or use the desktop app."];
      scope.toasts.show({ tone: "warning", title: "The file’s path is not known", details });
    } else paste(scope, terminal, event.dataTransfer?.getData("text/plain") ?? "");
  }

  host.addEventListener(DROPPED_PATHS_EVENT, notePaths, { signal });
  host.addEventListener("dragover", (event) => event.preventDefault(), { signal });
  host.addEventListener("drop", onDrop, { signal });
}
