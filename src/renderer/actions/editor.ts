import type { InputOf } from "../../protocol/operations.ts";
import { inDesktopShell } from "../ui/platform.ts";
import type { Scope } from "../window/scope.ts";
import { callHomeOrReport } from "./from-home.ts";
import { onSupervisor } from "./on-supervisor.ts";

export async function openInEditor(scope: Scope, place: InputOf<"editor.open">): Promise<void> {
  const where = onSupervisor(scope);
  const reply = await callHomeOrReport(scope, `Could not open the editor${where}`, "editor.open", place);
  if (reply.ok && !inDesktopShell)
    scope.toasts.show({ tone: "success", title: `Opened in ${reply.editor}${where}`, details: [place.path] });
}
