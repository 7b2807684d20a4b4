import type { Terminal } from "@xterm/xterm";
import { onMac } from "../../ui/platform.ts";
import { keysOf } from "../../window/accelerators.ts";
import type { Scope } from "../../window/scope.ts";
import { copySelection, pasteClipboard, pasteImage } from "./clipboard.ts";
import type { Surface } from "./surface.ts";

/** What agent CLIs take for a new line that does not submit. */
const NEW_LINE = "\x1b\r";
const CTRL_V = "\x16";
/** What terminals send for Ctrl+/, and xterm only for Ctrl+_. */
const UNDO = "\x1f";

/** Left alone, the browser turns these into a paste event, which needs no permission. */
const NATIVE_PASTE = onMac ? ["Cmd+V"] : ["Ctrl+Shift+V", "Ctrl+V", "Shift+Insert"];
const FIXED = { "Shift+Insert": "paste", "Ctrl+/": "undo", "Ctrl+V": "paste-image" } as const;

function meaningOf({ shortcuts }: Scope, event: KeyboardEvent) {
  const keys = event.isComposing ? null : keysOf(event);
  return shortcuts.nameOf(event) ?? Object.entries(FIXED).find(([each]) => each === keys)?.[1] ?? null;
}

/** `turnPage` goes through history, up with -1. */
export function handleKeys(
  { scope, terminal, host, machine, nodeId, isViewer, signal }: Surface,
  turnPage: (by: -1 | 1) => void,
): void {
  const status = () => scope.supervisor.statuses.getState().byNode.get(nodeId);
  // At Ctrl+V an agent looks for an image on the clipboard of its own machine, which is not the user's.
  const lacksClipboard = () => !isViewer && scope.supervisor.isElsewhere(machine) && status()?.agent;

  // A key that is still held from a dialog or another terminal would answer whatever this one asks.
  let pressedHere: string | null = null;
  function isHeldOver({ type, repeat, code }: KeyboardEvent): boolean {
    if (type === "keydown" && !repeat) pressedHere = code;
    return repeat && code !== pressedHere;
  }
  host.addEventListener(
    "focusout",
    () => {
      pressedHere = null;
    },
    { signal },
  );

  terminal.attachCustomKeyEventHandler((event) => {
    if (isHeldOver(event)) {
      event.preventDefault();
      return false;
    }
    const meaning = meaningOf(scope, event);
    if (meaning === null || (meaning === "paste-image" && !lacksClipboard())) return true;
    if ((meaning === "paste" && NATIVE_PASTE.includes(keysOf(event) ?? "")) || event.type !== "keydown")
      return false;

    event.preventDefault();
    if (meaning === "new-line")
      terminal.input(status()?.agent || status()?.isAgentStarting ? NEW_LINE : "\r");
    else if (meaning === "undo") terminal.input(UNDO);
    else if (meaning === "page-up" || meaning === "page-down") turnPage(meaning === "page-up" ? -1 : 1);
    else if (meaning === "paste-image") void pasteImage(host).then((had) => had || terminal.input(CTRL_V));
    else if (meaning === "paste") void pasteClipboard(scope, terminal, host);
    else if (meaning === "copy") copySelection(scope, terminal);
    return false;
  });
}

/**
 * A tap on Alt that a page leaves alone gives the keyboard to the menu bar, where the next letters run commands.
 * This holds for the whole page, since a terminal may be away for a moment while someone types at it.
 */
export function keepAltFromMenuBar(): void {
  for (const type of ["keydown", "keyup"] as const)
    window.addEventListener(type, (event) => event.key === "Alt" && event.preventDefault(), {
      capture: true,
    });
}

/** The phone's row of keys reaches its terminal by this event. */
const SOFT_KEY_EVENT = "moorage:soft-key";
const ESC = "\x1b";

const PLAIN = { escape: ESC, tab: "\t", interrupt: "\x03" };
const ARROWS = { up: "A", down: "B", right: "C", left: "D" };

export type SoftKey = keyof typeof PLAIN | keyof typeof ARROWS;

function takeCtrl({ heldCtrl }: Scope): boolean {
  const held = heldCtrl.getState();
  heldCtrl.setState(false);
  return held;
}

/** Pastes and the terminal's own reports are longer than one character, and leave Ctrl down. */
export function withHeldCtrl(scope: Scope, data: string): string {
  if (data.length !== 1 || !takeCtrl(scope)) return data;
  return /[ @-_a-z]/.test(data) ? String.fromCharCode(data.charCodeAt(0) & 0x1f) : data;
}

const isArrow = (key: SoftKey): key is keyof typeof ARROWS => key in ARROWS;

function sequenceOf(scope: Scope, key: SoftKey, { modes }: Terminal): string {
  if (!isArrow(key)) return PLAIN[key];
  if (takeCtrl(scope)) return `${ESC}[1;5${ARROWS[key]}`;
  return `${ESC}${modes.applicationCursorKeysMode ? "O" : "["}${ARROWS[key]}`;
}

export function pressSoftKey(host: Element, key: SoftKey): void {
  host.dispatchEvent(new CustomEvent(SOFT_KEY_EVENT, { detail: key }));
}

export function acceptSoftKeys({ scope, terminal, host, signal }: Surface): void {
  const onKey = (event: Event) =>
    event instanceof CustomEvent && terminal.input(sequenceOf(scope, event.detail, terminal));
  host.addEventListener(SOFT_KEY_EVENT, onKey, { signal });
}
