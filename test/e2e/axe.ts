import axe from "axe-core";
import type { Locator } from "playwright-core";
import { expect } from "vitest";
import { eventually } from "./screen.ts";

/** Runs axe in both themes, once `ready` is on the screen. */
export async function expectAccessible(screen: string, ready: Locator): Promise<void> {
  const page = ready.page();
  await ready.first().waitFor();
  if (await page.evaluate("typeof axe === 'undefined'")) await page.evaluate(axe.source);
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await page.locator(`html[data-scheme=${colorScheme}]`).waitFor();
    await eventually(() => page.evaluate(() => document.getAnimations().length)).toBe(0);
    const { violations } = await page.evaluate<axe.AxeResults>("axe.run({ resultTypes: ['violations'] })");
    const serious = violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) =>
        nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
      );
    expect.soft(serious, `${screen}, ${colorScheme}`).toEqual([]);
  }
}
