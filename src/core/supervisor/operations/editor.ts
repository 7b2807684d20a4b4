import { fillIn } from "../../lifecycle/editor/arguments.ts";
import { chooseEditor } from "../../lifecycle/editor/editors.ts";
import { userEnvironment } from "../../machine/environment.ts";
import { launchApp } from "../../machine/launch-app.ts";
import { isReachable } from "../../machine/link.ts";
import { findPaths, isRelative } from "../../machine/paths.ts";
import type { Handlers } from "../dispatcher.ts";

export const handlers: Handlers<"editor"> = {
  async "editor.findPaths"({ machines }, { session, paths, at }) {
    const { machine, observer, tmux } = machines.get(session.machine);
    // A pointer that passes over a terminal is no wish to log in.
    if (!isReachable(machine)) throw new Error(`${machine.label} is not connected.`);
    const live = observer.sessionOf(session);
    const folder = live && paths.some(isRelative) ? await tmux.currentFolder(live, at) : null;
    return { found: await findPaths(machine, paths, folder) };
  },

  async "editor.open"({ machines, settings, environment }, { path, line, column, ...input }) {
    const { machine } = machines.get(input.machine);
    const [found] = await findPaths(machine, [path], null);
    if (!found) throw new Error(`There is no file or folder ${path} on ${machine.label}.`);
    const host = machine.link.destination?.replace(/^ssh:\/\/|\/$/g, "") ?? null;
    const [place, variables] = [{ ...found, host, line, column }, userEnvironment(environment)];
    const editor = chooseEditor(settings.read().values.editor, place, variables);
    await launchApp(editor.program, fillIn(editor, place), variables);
    return { editor: editor.label };
  },
};
