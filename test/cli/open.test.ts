import { once } from "node:events";
import { expect } from "vitest";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";
import { MOORAGE, type Sandbox } from "../support/sandbox.ts";
import { describeIn, startDisplay } from "../support/windows.ts";

function startBare(box: Sandbox, env = {}) {
  const child = box.spawn(process.execPath, [MOORAGE], env);
  const printed = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].on("data", (text) => {
      printed[stream] += text;
    });
  }
  return { child, printed };
}

const servesBecause = (why: string) => ({
  stdout: expect.stringContaining("ready at http://"),
  stderr: expect.stringContaining(why),
});

describeWith(["tmux"], "a bare moorage with no desktop", () => {
  test.skipIf(process.platform === "darwin")(
    "serves the browser edition without a display",
    async ({ box }) => {
      const { printed } = startBare(box);
      await expect.poll(() => printed).toEqual(servesBecause("no display"));
    },
  );

  test.skipIf(process.platform === "darwin")("serves it when Electron cannot start", async ({ box }) => {
    box.program("electron", "exit 1");
    const { printed } = startBare(box, { DISPLAY: "unused", ELECTRON_OVERRIDE_DIST_PATH: `${box.root}/bin` });
    await expect.poll(() => printed).toEqual(servesBecause("could not open a window"));
  });
});

describeIn("electron", "a bare moorage", () => {
  test("opens the desktop app, and quits with it", async ({ box }) => {
    const { ELECTRON_OVERRIDE_DIST_PATH } = process.env;
    const { child, printed } = startBare(box, { ...(await startDisplay()), ELECTRON_OVERRIDE_DIST_PATH });
    // Only a window asks for the first terminal.
    await expect.poll(() => box.sessionNames()).toHaveLength(1);
    child.kill("SIGTERM");
    await once(child, "exit");
    expect(printed.stdout).not.toContain("http://");
    expect(await box.sessionNames()).toHaveLength(1);
  });
});
