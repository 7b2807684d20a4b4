import type { Project } from "../../protocol/workspace.ts";
import { sleepInBulk } from "../actions/bulk-sleep.ts";
import { addTerminal } from "../actions/start.ts";
import { wakeAll } from "../actions/wake.ts";
import { useStatuses } from "../supervisor/context.ts";
import { useCommand, useScope } from "../window/context.tsx";
import type { Scope } from "../window/scope.ts";

const setTheme = ({ callOrReport }: Scope, value: string) =>
  callOrReport("Could not change the theme", "profile.setSetting", { name: "theme", value });

function stepProject({ supervisor, navigation }: Scope, from: Project, step: 1 | -1): void {
  const open = supervisor.workspace.getState().projects.filter((project) => project.open);
  const next = open.at((open.findIndex(({ id }) => id === from.id) + step) % open.length);
  if (next) void navigation.showProject(next.id);
}

/** The commands that need no state but the window's own. */
export function useWindowCommands(project: Project | undefined): void {
  const scope = useScope();
  useCommand("palette", () => scope.sheet.show({ kind: "palette" }));
  useCommand("settings", () => scope.sheet.show({ kind: "settings" }));
  useCommand("history", () => scope.sheet.show({ kind: "history" }));
  useCommand("shortcuts", () => scope.sheet.show({ kind: "shortcuts" }));
  useCommand("self-test", () => scope.sheet.show({ kind: "self-test" }));
  useCommand("sidebar", () => scope.views.toggle("sidebar"));
  useCommand("inbox", () => scope.views.toggle("inbox"));
  useCommand("worktrees", () => scope.sheet.show({ kind: "worktrees" }));
  useCommand("minimap", () => scope.views.toggle("minimap"));
  useCommand("new-window", () => window.open("/", "_blank", "noopener"));
  useCommand("new-project", () => scope.sheet.show({ kind: "new-project" }));
  useCommand(
    "wake-all",
    useStatuses(({ all }) => all.some(({ asleep }) => asleep)) && (() => wakeAll(scope)),
  );
  useCommand("close-idle", () => sleepInBulk(scope, "idle"));
  useCommand("close-all", () => sleepInBulk(scope, "all"));
  useCommand("theme-light", () => setTheme(scope, "light"));
  useCommand("theme-dark", () => setTheme(scope, "dark"));
  useCommand("theme-system", () => setTheme(scope, "system"));

  useCommand("new-terminal", project && (() => addTerminal(scope, project.id)));
  useCommand("new-task", project && (() => scope.sheet.show({ kind: "new-task" })));
  useCommand("next-project", project && (() => stepProject(scope, project, 1)));
  useCommand("previous-project", project && (() => stepProject(scope, project, -1)));
}
