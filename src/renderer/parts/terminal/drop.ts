import { classifyInput } from "../../../protocol/input.ts";
import { deliverFiles, type GivenFile } from "../../actions/upload.ts";
import { acceptFiles, addPath } from "../given-files.ts";
import { paste } from "./clipboard.ts";
import { quotePath } from "./quote-path.ts";
import type { Surface } from "./surface.ts";

const ENDS_IN_A_WORD = /^\P{Cc}*[^\s\p{Cc}]$/u;

/** A file is pasted as its quoted path on the terminal's machine, and dropped text as it is. */
export function acceptDrops({ scope, terminal, host, machine, nodeId, signal }: Surface) {
  const status = () => scope.supervisor.statuses.getState().byNode.get(nodeId);
  /** By what was typed since the drop. */
  let isInWord = false;
  let heldFor: string | undefined;

  // One paste for each, since an agent attaches an image only if its path is all that was pasted.
  function enterPath(path: string) {
    // By the time that it has arrived, the terminal may have left the screen, or show a question.
    if (signal.aborted || status()?.turn === "needs-you") addPath(scope, nodeId, path);
    else paste(scope, terminal, `${isInWord ? " " : ""}${quotePath(path)} `);
  }

  function take(files: GivenFile[]) {
    terminal.focus();
    isInWord = false;
    deliverFiles(scope, { machine, nodeId }, files, enterPath);
  }

  function dropText(event: DragEvent) {
    event.preventDefault();
    terminal.focus();
    paste(scope, terminal, event.dataTransfer?.getData("text/plain") ?? "");
  }

  /** False, once, for an Enter that would send an agent its prompt without its file. */
  function admits(data: string): boolean {
    const transfer = data === "\r" && scope.transfers.getState().findLast((each) => each.nodeId === nodeId);
    if (transfer && transfer.id !== heldFor && status()?.agent && status()?.turn !== "needs-you") {
      heldFor = transfer.id;
      const details = ["Press Enter again when its path is there, or now to go on without it."];
      scope.toasts.show({ tone: "warning", title: "Not sent, since a file is on its way", details });
      return false;
    }
    if (classifyInput(data).typed) isInWord = ENDS_IN_A_WORD.test(data);
    return true;
  }

  acceptFiles(host, { scope, machine, signal }, take);
  host.addEventListener("drop", dropText, { signal });
  return { admits };
}
