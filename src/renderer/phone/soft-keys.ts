import type { Terminal } from "@xterm/xterm";
import { create } from "zustand";

const SOFT_KEY_EVENT = "moorage:soft-key";
const ESC = "\x1b";

const PLAIN = { escape: ESC, tab: "\t", interrupt: "\x03" };
const ARROWS = { up: "A", down: "B", right: "C", left: "D" };

export type SoftKey = keyof typeof PLAIN | keyof typeof ARROWS;

/** A finger cannot hold Ctrl while it types, so Ctrl stays down for the next key. */
export const useHeldCtrl = create<{ held: boolean }>(() => ({ held: false }));

function takeCtrl(): boolean {
  const { held } = useHeldCtrl.getState();
  useHeldCtrl.setState({ held: false });
  return held;
}

/** Pastes and the terminal's own reports are longer than one character, and leave Ctrl down. */
export function withHeldCtrl(data: string): string {
  if (data.length !== 1 || !useHeldCtrl.getState().held) return data;
  takeCtrl();
  return /[ @-_a-z]/.test(data) ? String.fromCharCode(data.charCodeAt(0) & 0x1f) : data;
}

const isArrow = (key: SoftKey): key is keyof typeof ARROWS => key in ARROWS;

function sequenceOf(key: SoftKey, { modes }: Terminal): string {
  if (!isArrow(key)) return PLAIN[key];
  if (takeCtrl()) return `${ESC}[1;5${ARROWS[key]}`;
  return `${ESC}${modes.applicationCursorKeysMode ? "O" : "["}${ARROWS[key]}`;
}

export function pressSoftKey(host: Element, key: SoftKey): void {
  host.dispatchEvent(new CustomEvent(SOFT_KEY_EVENT, { detail: key }));
}

export function acceptSoftKeys(terminal: Terminal, host: HTMLElement, signal: AbortSignal): void {
  const onKey = (event: Event) =>
    event instanceof CustomEvent && terminal.input(sequenceOf(event.detail, terminal));
  host.addEventListener(SOFT_KEY_EVENT, onKey, { signal });
}
