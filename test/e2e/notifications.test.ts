import { dirname } from "node:path";
import { expect, test } from "vitest";
import { installStandIns, ready, tell } from "../support/stand-ins.ts";
import { describeIn, launchElectron } from "../support/windows.ts";
import { newSandbox } from "./app.ts";
import { eventually, nodes, promptIn } from "./screen.ts";

/** As on a Mac: the permission is granted, and a notification that the system refuses fires no event. */
function showOnlyTheFirst() {
  const raised: string[] = [];
  class Refused extends EventTarget {
    static permission = "granted";
    constructor(title: string) {
      super();
      if (raised.push(title) === 1) queueMicrotask(() => this.dispatchEvent(new Event("show")));
    }
    close() {}
  }
  Object.assign(window, { raised, Notification: Refused });
}

describeIn("electron", "a notification", () => {
  test("that the system does not show bounces the Dock's icon, and the window says why", async () => {
    const sandbox = newSandbox();
    installStandIns(sandbox);
    const { electron, page } = await launchElectron(sandbox);
    await promptIn(nodes(page));
    await page.evaluate(showOnlyTheFirst);
    const bounces = await electron.evaluateHandle(({ app }) => {
      const bounces: string[] = [];
      Object.defineProperty(app, "dock", { value: { bounce: (kind: string) => bounces.push(kind) } });
      return bounces;
    });

    for (const count of [1, 2]) {
      // In a project that the window does not show.
      const folder = dirname(sandbox.write("elsewhere/file", ""));
      const { name } = await sandbox.json("new", "--cwd", folder, "--", "claude");
      await ready(sandbox, name);
      const turn = async () =>
        (await sandbox.json("status")).sessions.find((each) => each.name === name).turn;
      await eventually(turn).toBe("idle");
      await tell(sandbox, name, ["ask"]);
      await eventually(() => page.evaluate("raised.length")).toBe(count);
    }
    await eventually(() => bounces.jsonValue()).toEqual(["informational"]);
    await page.getByText("The system did not show a notification").waitFor();
    expect(await bounces.jsonValue()).toHaveLength(1);
  });
});
