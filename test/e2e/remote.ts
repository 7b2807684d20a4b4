import type { BrowserContextOptions, Page } from "playwright-core";
import { connect } from "../support/client.ts";
import { describeWith } from "../support/programs.ts";
import type { Sandbox } from "../support/sandbox.ts";
import { newRemoteNode, type Remote } from "../support/sshd.ts";
import { describeIn, openInChromium } from "../support/windows.ts";
import { button } from "./screen.ts";

export const describeOverSsh = (name: string, tests: () => void) =>
  describeWith(["sshd"], name, () => describeIn("chromium", "the window", tests));

/** A window with a project "here", and one on each machine. Each has one node, titled as the project is. */
export async function openWithProjects(sandbox: Sandbox, remotes: Remote[], options?: BrowserContextOptions) {
  sandbox.write("profile/settings.json", '{ "reaper": { "minAvailableMb": 1, "psiFullAvg60": 100 } }');
  const { link } = await sandbox.serve();
  const core = await connect(sandbox);
  const made = [await core.newNode({ title: "here" })];
  for (const remote of remotes) made.push(await newRemoteNode(core, remote, { title: remote.alias }));
  for (const { projectId, title } of made) await core.call("project.update", { projectId, name: title });
  await core.call("project.update", { projectId: made[0].projectId, active: true });
  return { core, made, page: await openInChromium(link, options) };
}

export const tabs = (page: Page) => page.getByRole("navigation", { name: "Projects" });
export const openTab = (page: Page, name: string) => button(tabs(page), name).click();
