import { LOCAL } from "../../protocol/places.ts";
import { inDesktopShell } from "../ui/platform.ts";
import type { Scope } from "../window/scope.ts";

/** For within a sentence. In a browser, the machine of the window's own supervisor need not be the one at which the person sits. */
export const onSupervisor = ({ supervisor }: Scope): string =>
  inDesktopShell
    ? ""
    : ` on ${supervisor.relay ? "the computer that serves this page" : supervisor.nameOfMachine(LOCAL)}`;
