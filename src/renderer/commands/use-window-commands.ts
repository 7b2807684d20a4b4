import type { Project } from "../../protocol/workspace.ts";
import { showSheet, toggleView } from "../app/views.ts";
import { jumpToNext } from "../attention/jump.ts";
import { addTerminal } from "../canvas/actions.ts";
import { closeSessions } from "../closing/requests.ts";
import { callOrReport } from "../connection/connection.ts";
import { deleteProject } from "../ending/requests.ts";
import { showProject } from "../workspace/navigation.ts";
import { useWorkspace } from "../workspace/workspace.ts";
import { useCommand } from "./registry.ts";

const setTheme = (value: string) =>
  callOrReport("Could not change the theme", "settings.set", { name: "theme", value });

function stepProject(from: Project, step: 1 | -1): void {
  const open = useWorkspace.getState().projects.filter((project) => project.open);
  const next = open.at((open.findIndex(({ id }) => id === from.id) + step) % open.length);
  if (next) void showProject(next.id);
}

/** The commands that need no state but the window's own. */
export function useWindowCommands(project: Project | undefined): void {
  useCommand("palette", () => showSheet({ kind: "palette" }));
  useCommand("settings", () => showSheet({ kind: "settings" }));
  useCommand("history", () => showSheet({ kind: "history" }));
  useCommand("shortcuts", () => showSheet({ kind: "shortcuts" }));
  useCommand("self-test", () => showSheet({ kind: "self-test" }));
  useCommand("sidebar", () => toggleView("sidebar"));
  useCommand("board", () => toggleView("board"));
  useCommand("minimap", () => toggleView("minimap"));
  useCommand("new-window", () => window.open("/", "_blank", "noopener"));
  useCommand("next-needing-you", jumpToNext);
  useCommand("close-idle", () => closeSessions("idle"));
  useCommand("close-all", () => closeSessions("all"));
  useCommand("theme-light", () => setTheme("light"));
  useCommand("theme-dark", () => setTheme("dark"));
  useCommand("theme-system", () => setTheme("system"));

  useCommand("new-terminal", project && (() => addTerminal(project.id)));
  useCommand("next-project", project && (() => stepProject(project, 1)));
  useCommand("previous-project", project && (() => stepProject(project, -1)));
  useCommand("delete-project", project && (() => deleteProject(project)));
}
