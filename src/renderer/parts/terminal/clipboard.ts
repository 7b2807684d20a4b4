import type { Terminal } from "@xterm/xterm";
import { LIMITS } from "../../../protocol/limits.ts";
import { attempt, reasonOf } from "../../../protocol/reply.ts";
import type { Scope } from "../../window/scope.ts";
import { giveFiles } from "../given-files.ts";
import { copiedText } from "./osc52.ts";
import { offerCopy } from "./relayed-copies.ts";
import type { Surface } from "./surface.ts";

const ESC = "\x1b";
const LONGEST_PASTE = LIMITS.inputLength - `${ESC}[200~${ESC}[201~`.length;

async function copy({ toasts }: Scope, text: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
  } catch (error) {
    toasts.show({ tone: "failure", title: "Could not copy", details: [reasonOf(error)] });
  }
}

/** Programs fill a row's end with spaces, which nobody can see or means to copy. */
export function copyText(scope: Scope, selected: string): void {
  if (selected.trim() !== "") void copy(scope, selected.replace(/(?<! ) +\n/g, "\n"));
}

export const copySelection = (scope: Scope, terminal: Terminal): void =>
  copyText(scope, terminal.getSelection());

export function paste({ toasts }: Scope, terminal: Terminal, text: string): void {
  if (text.length > LONGEST_PASTE) {
    const [length, limit] = [text.length, LONGEST_PASTE].map((count) => count.toLocaleString("en"));
    const detail = `The clipboard holds ${length} characters, and one paste takes at most ${limit}.`;
    toasts.show({ tone: "failure", title: "Nothing was pasted", details: [detail] });
  } else if (text !== "") {
    // An ESC could end the bracketed paste early, and what follows it would then be typed.
    terminal.paste(text.replaceAll(ESC, ""));
  }
}

/** False if the clipboard holds none, or may not be read. */
export async function pasteImage(host: HTMLElement): Promise<boolean> {
  const found = await attempt(async () => {
    const item = (await navigator.clipboard.read()).find(({ types }) => types.includes("image/png"));
    return { image: await item?.getType("image/png") };
  });
  if (!found.ok || !found.image) return false;
  giveFiles(host, [new File([found.image], "image.png")]);
  return true;
}

/** For keys at which the browser does not paste by itself. */
export async function pasteClipboard(scope: Scope, terminal: Terminal, host: HTMLElement): Promise<void> {
  const read = await attempt(async () => ({ text: await navigator.clipboard.readText() }));
  if (!read.ok) scope.toasts.show({ tone: "failure", title: "Nothing was pasted", details: [read.reason] });
  else if (read.text) paste(scope, terminal, read.text);
  else await pasteImage(host);
}

/** Programs may write the clipboard, but a relay's only as the user's selection. Only the user's own paste ever reads it. */
export function connectClipboard(
  { scope, terminal, host, signal, isViewer }: Surface,
  hasJustSelected: () => boolean,
): void {
  const mayWrite = () => !isViewer && (!scope.supervisor.relay || hasJustSelected());
  terminal.parser.registerOscHandler(52, (payload) => {
    const text = copiedText(payload);
    if (text === null) return true;
    if (mayWrite()) void copy(scope, text);
    else offerCopy(scope, text, () => copy(scope, text));
    return true;
  });

  const onPaste = (event: ClipboardEvent) => {
    event.preventDefault();
    event.stopPropagation();
    const text = event.clipboardData?.getData("text/plain");
    // Ctrl+Shift+V is a browser's key for plain text, whose event hides an image.
    if (text) paste(scope, terminal, text);
    else void pasteImage(host);
  };
  if (!isViewer) host.addEventListener("paste", onPaste, { capture: true, signal });
}
