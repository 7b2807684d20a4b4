import type { BrowserContextOptions } from "playwright-core";
import { onTestFinished } from "vitest";
import { openInChromium } from "../support/windows.ts";
import { ScriptedSupervisor } from "./scripted-supervisor.ts";

/** Opens the renderer on a scripted supervisor, once `arrange` has written its script. */
export async function openScripted(
  arrange: (supervisor: ScriptedSupervisor) => void = () => {},
  options?: BrowserContextOptions,
) {
  const supervisor = new ScriptedSupervisor();
  onTestFinished(() => supervisor.close());
  arrange(supervisor);
  return { supervisor, page: await openInChromium(await supervisor.listen(), options) };
}
