import type { Terminal } from "@xterm/xterm";
import type { Scope } from "../../window/scope.ts";

/** What each behaviour of a terminal is attached to. It lasts until `signal` aborts. */
export type Surface = {
  scope: Scope;
  terminal: Terminal;
  host: HTMLElement;
  machine: string;
  signal: AbortSignal;
};
