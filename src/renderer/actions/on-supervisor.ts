import { LOCAL } from "../../protocol/places.ts";
import type { Scope } from "../window/scope.ts";
import { inDesktopShell } from "../window/window.ts";

/** For within a sentence. In a browser, the supervisor's machine need not be the one at which the person sits. */
export const onSupervisor = ({ supervisor }: Scope): string =>
  inDesktopShell ? "" : ` on ${supervisor.nameOfMachine(LOCAL)}`;
