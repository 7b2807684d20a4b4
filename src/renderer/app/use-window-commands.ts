import type { Project } from "../../protocol/workspace.ts";
import { sleepInBulk } from "../actions/bulk-sleep.ts";
import { stepFontSize } from "../actions/font-size.ts";
import { addTerminal } from "../actions/start.ts";
import { wakeAll } from "../actions/wake.ts";
import { useStatuses } from "../supervisor/context.ts";
import { useCommand, useScope, useScopes } from "../window/context.tsx";
import type { Scope } from "../window/scope.ts";
import { tabsOf } from "../window/scopes.ts";

const setTheme = ({ callOrReport }: Scope, value: string) =>
  callOrReport("Could not change the theme", "profile.setSetting", { name: "theme", value });

function stepProject(all: Scope[], front: Scope, from: Project | undefined, step: 1 | -1): void {
  const tabs = all.flatMap((scope) => tabsOf(scope).map((project) => ({ scope, project })));
  const index = tabs.findIndex(({ scope, project }) => scope === front && project?.id === from?.id);
  const next = tabs.at((index + step) % tabs.length);
  next?.scope.navigation.showTab(next.project);
}

/** The commands that need no state but the window's own. */
export function useWindowCommands(project: Project | undefined): void {
  const scope = useScope();
  const { home, all } = useScopes();
  const hasTab = project !== undefined || scope !== home;
  useCommand("palette", () => scope.sheet.show({ kind: "palette" }));
  useCommand("settings", () => scope.sheet.show({ kind: "settings" }));
  useCommand("history", () => scope.sheet.show({ kind: "history" }));
  useCommand("shortcuts", () => scope.sheet.show({ kind: "shortcuts" }));
  useCommand("manual", () => scope.sheet.show({ kind: "manual" }));
  useCommand("about", () => scope.sheet.show({ kind: "about" }));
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
  useCommand("sleep-idle", () => sleepInBulk(scope, "idle"));
  useCommand("sleep-all", () => sleepInBulk(scope, "all"));
  useCommand("font-larger", () => stepFontSize(home, 1));
  useCommand("font-smaller", () => stepFontSize(home, -1));
  useCommand("font-reset", () => stepFontSize(home, null));
  useCommand("theme-light", () => setTheme(home, "light"));
  useCommand("theme-dark", () => setTheme(home, "dark"));
  useCommand("theme-system", () => setTheme(home, "system"));

  useCommand("new-terminal", project && (() => addTerminal(scope, project.id)));
  useCommand("new-task", project && (() => scope.sheet.show({ kind: "new-task" })));
  useCommand("next-project", hasTab && (() => stepProject(all, scope, project, 1)));
  useCommand("previous-project", hasTab && (() => stepProject(all, scope, project, -1)));
}
