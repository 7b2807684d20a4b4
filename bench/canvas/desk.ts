import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { _electron, type ElectronApplication, type Page } from "playwright-core";
import type { Viewport } from "../../src/protocol/workspace.ts";
import { supervise } from "../../test/support/client.ts";
import { programs } from "../../test/support/programs.ts";
import { ROOT, Sandbox, until } from "../../test/support/sandbox.ts";
import { OFFLINE } from "../../test/support/windows.ts";
import { addNodes } from "../load.ts";

export type App = { electron: ElectronApplication; page: Page };
export type Desk = Awaited<ReturnType<typeof openDesk>>;

const PROBES = readFileSync(new URL("probes.js", import.meta.url), "utf8");
const FLAGS = [...(process.getuid?.() === 0 ? ["--no-sandbox"] : []), ...OFFLINE, "--js-flags=--expose-gc"];

/** Calls a function of probes.js in the page. */
export const probe = <Result = number>({ page }: App, name: string, ...args: unknown[]) =>
  page.evaluate<Result>(`probes.${name}(...${JSON.stringify(args)})`);

async function startDisplay(box: Sandbox): Promise<string> {
  const xvfb = box.spawn("Xvfb", ["-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp"]);
  box.onDispose(() => xvfb.kill() && once(xvfb, "exit"));
  const [number] = await once(createInterface(xvfb.stdout), "line");
  return `:${number}`;
}

/** A display, and the profiles and Electron apps that one measure puts on it. */
export async function openDesk(box: Sandbox) {
  for (const name of ["electron", "Xvfb"] as const)
    if (!programs[name].path) throw new Error(`${name} is missing: ${programs[name].remedy}.`);
  const DISPLAY = await startDisplay(box);
  const profiles: Sandbox[] = [];
  const clear = () => Promise.all(profiles.splice(0).map((profile) => profile.dispose()));
  box.onDispose(clear);

  return {
    clear,

    /** That many idle shells in a grid, with no supervisor running. */
    async profile(nodes: number, viewport: Viewport = { x: 24, y: 24, zoom: 1 }): Promise<Sandbox> {
      const profile = new Sandbox();
      profiles.push(profile);
      const { call, child, seen } = await supervise(profile);
      const names = await addNodes(profile, call, nodes);
      for (const name of names) await until(async () => (await profile.screen(name)).includes("$"));
      for (const { id } of seen.workspace.projects) await call("project.update", { projectId: id, viewport });
      child.kill();
      await once(child, "exit");
      return profile;
    },

    /** Returns once a prompt is painted. */
    async launch(profile: Sandbox, entry = ROOT): Promise<App> {
      const electron = await _electron.launch({
        executablePath: programs.electron.path,
        args: [...FLAGS, entry],
        env: { ...profile.env, DISPLAY },
      });
      const app = { electron, page: await electron.firstWindow() };
      await app.page.waitForURL(/^(moorage|file):/, { waitUntil: "commit" });
      await app.page.evaluate(PROBES);
      await probe(app, "firstPrompt");
      return app;
    },
  };
}
