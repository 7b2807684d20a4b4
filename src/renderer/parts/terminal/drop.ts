import { deliverFiles, type GivenFile } from "../../actions/upload.ts";
import { acceptFiles, addPath } from "../given-files.ts";
import { paste } from "./clipboard.ts";
import { quotePath } from "./quote-path.ts";
import type { Surface } from "./surface.ts";

/** A file is pasted as its quoted path on the terminal's machine, and dropped text as it is. */
export function acceptDrops({ scope, terminal, host, machine, nodeId, signal }: Surface): void {
  // One paste for each, since an agent attaches an image only if its path is all that was pasted.
  function enterPath(path: string) {
    const isAsking = scope.supervisor.statuses.getState().byNode.get(nodeId)?.turn === "needs-you";
    // By the time that it has arrived, the terminal may have left the screen, or show a question.
    if (signal.aborted || isAsking) addPath(scope, nodeId, path);
    else paste(scope, terminal, `${quotePath(path)} `);
  }

  function take(files: GivenFile[]) {
    terminal.focus();
    deliverFiles(scope, { machine, nodeId }, files, enterPath);
  }

  function dropText(event: DragEvent) {
    event.preventDefault();
    terminal.focus();
    paste(scope, terminal, event.dataTransfer?.getData("text/plain") ?? "");
  }

  acceptFiles(host, { machine, signal }, take);
  host.addEventListener("drop", dropText, { signal });
}
