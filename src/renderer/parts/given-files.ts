import { z } from "zod";
import { DROPPED_PATHS_EVENT } from "../../protocol/commands.ts";
import { compose } from "../actions/prompts.ts";
import type { GivenFile } from "../actions/upload.ts";
import type { Scope } from "../window/scope.ts";
import { quotePath } from "./terminal/quote-path.ts";

const FILES_EVENT = "moorage:files";

/** As if they had been dropped on it. */
export function giveFiles(element: Element, files: File[]): void {
  element.dispatchEvent(new CustomEvent(FILES_EVENT, { detail: files }));
}

export const withPath = (text: string, path: string): string =>
  `${text}${/\S$/.test(text) ? " " : ""}${quotePath(path)} `;

/** To the prompt that is being written for a node. */
export function addPath(scope: Scope, nodeId: string, path: string): void {
  compose(scope, nodeId, {
    text: withPath(scope.supervisor.compositions.getState()[nodeId]?.text ?? "", path),
  });
}

/**
 * Documents put a picture of their text on the clipboard too. A file manager adds the file's path, which is
 * the better of the two on this machine.
 */
function pastedFiles(data: DataTransfer | null, isElsewhere: boolean): File[] {
  const prefersText = data?.getData("text/plain") && (data.types.includes("text/html") || !isElsewhere);
  return prefersText ? [] : [...(data?.files ?? [])];
}

/** Takes the files that are dropped on an element or pasted into it. Text is left to later listeners. */
export function acceptFiles(
  element: HTMLElement,
  { scope, machine, signal }: { scope: Scope; machine: string; signal: AbortSignal },
  take: (files: GivenFile[]) => void,
): void {
  // The desktop shell tells the paths just before the drop itself arrives.
  let paths: string[] = [];
  function notePaths(event: Event) {
    if (event instanceof CustomEvent) paths = z.array(z.string()).parse(JSON.parse(event.detail));
  }

  function offer(event: Event, files: File[]) {
    const known = paths.splice(0);
    if (files.length === 0) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    take(files.map((file, index) => ({ file, path: known[index] || undefined })));
  }

  const options = { capture: true, signal };
  element.addEventListener(DROPPED_PATHS_EVENT, notePaths, options);
  element.addEventListener(
    FILES_EVENT,
    (event) => event instanceof CustomEvent && offer(event, event.detail),
    options,
  );
  element.addEventListener("dragover", (event) => event.preventDefault(), options);
  element.addEventListener("drop", (event) => offer(event, [...(event.dataTransfer?.files ?? [])]), options);
  element.addEventListener(
    "paste",
    (event) => offer(event, pastedFiles(event.clipboardData, scope.supervisor.isElsewhere(machine))),
    options,
  );
}

/** Lets the user pick files for an element that accepts them, or on a phone take a photo. */
export function chooseFiles(element: Element): void {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  input.addEventListener("change", () => giveFiles(element, [...(input.files ?? [])]));
  input.click();
}
