import type { SessionRef } from "../../protocol/names.ts";
import type { InputOf, OperationName, OutputOf } from "../../protocol/operations.ts";
import type { Cause } from "../lifecycle/ledger.ts";
import type { TerminalSize } from "../machine/machine.ts";
import type { Core } from "./core.ts";

/** The client that asked. */
export interface Caller {
  readonly cause: Cause;
  report(window: InputOf<"window.report">): void;
  openStream(stream: number, session: SessionRef, size: TerminalSize): Promise<void>;
}

/** It refuses by throwing an error whose message is a sentence for people. */
export type Handler<Name extends OperationName> = (
  core: Core,
  input: InputOf<Name>,
  caller: Caller,
) => OutputOf<Name> | Promise<OutputOf<Name>>;
