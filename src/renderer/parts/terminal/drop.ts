import { deliverFiles, type GivenFile } from "../../actions/upload.ts";
import { acceptFiles, addPath } from "../given-files.ts";
import { paste } from "./clipboard.ts";
import { quotePath } from "./quote-path.ts";
import type { Surface } from "./surface.ts";

/** A file is pasted as its quoted path on the terminal's machine, and dropped text as it is. */
export function acceptDrops({ scope, terminal, host, machine, nodeId, signal }: Surface): void {
  function take(files: GivenFile[]) {
    terminal.focus();
    // One paste for each, since an agent attaches an image only if its path is all that was pasted.
    deliverFiles(scope, { machine, nodeId }, files, (path) =>
      signal.aborted ? addPath(scope, nodeId, path) : paste(scope, terminal, `${quotePath(path)} `),
    );
  }

  function dropText(event: DragEvent) {
    event.preventDefault();
    terminal.focus();
    paste(scope, terminal, event.dataTransfer?.getData("text/plain") ?? "");
  }

  acceptFiles(host, { machine, signal }, take);
  host.addEventListener("drop", dropText, { signal });
}
