import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { settingEntries } from "../../src/protocol/settings.ts";
import { describeIn } from "../support/windows.ts";
import { startWithAgents } from "./app.ts";
import { button, eventually, sheet } from "./screen.ts";

describeIn("chromium", "settings on a real profile", () => {
  test("every setting has a row, and a change is saved beside the file's comments and takes effect", async () => {
    const { page, sandbox } = await startWithAgents("chromium", (box) =>
      box.write("profile/settings.json", '// mine\n{ "watch": true, }'),
    );
    const file = () => readFileSync(join(sandbox.profile, "settings.json"), "utf8");
    const [name = ""] = await sandbox.sessionNames();
    const columns = async () => Number(await sandbox.format(name, "#{window_width}"));
    await button(page, "Settings").click();
    const settings = sheet(page, "Settings");
    await eventually(() => settings.locator(".setting").count()).toBe(settingEntries.length);

    await settings.getByLabel("Theme", { exact: true }).selectOption("dark");
    await page.locator("html[data-scheme=dark]").waitFor();
    await settings.getByRole("switch", { name: "Watch memory" }).click();
    await eventually(file).toMatch(/^\/\/ mine\n.*"watch": false.*"theme": "dark"/s);

    const size = settings.getByLabel("Font size", { exact: true });
    await size.fill("1.5");
    await size.press("Enter");
    await settings.getByRole("alert").getByText("a whole number from 6 to 48").waitFor();
    const before = await columns();
    await size.fill("26");
    await size.press("Enter");
    await eventually(columns).toBeLessThan(before * 0.6);
    await button(settings, "Reset Font size").click();
    await eventually(() => size.inputValue()).toBe("13");
    expect(file()).not.toContain("fontSize");

    await settings.getByLabel("Your own agents").fill("my-agent");
    await button(settings, "Add").click();
    await button(settings, "Remove my-agent").waitFor();
    expect(file()).toContain('"command": "my-agent"');
  });

  test("a new terminal has the font, the shell and the scrollback that were set", async () => {
    const terminal = { fontFamily: "Some Mono", shell: "/bin/sh", scrollback: 1234 };
    const { page, sandbox } = await startWithAgents("chromium", (box) =>
      box.write("profile/settings.json", JSON.stringify({ terminal })),
    );
    const [name = ""] = await sandbox.sessionNames();
    await eventually(() => sandbox.format(name, "#{history_limit} #{pane_current_command}")).toBe("1234 sh");
    const font = () => page.locator(".xterm-rows").evaluate((rows) => getComputedStyle(rows).fontFamily);
    await eventually(font).toMatch(/^"Some Mono", /);
  });

  test("it shows an override, a value that was not understood, and the line of a parse error", async () => {
    const { page, sandbox } = await startWithAgents("chromium", (box) => {
      box.env.NODETERM_SESSION_GRACE_HOURS = "0.5";
      box.write("profile/settings.json", '{ "reaper": { "batch": 0 } }');
    });
    await button(page, "Open settings").click();
    const settings = sheet(page, "Settings");
    await settings.getByText("reaper.batch must be a whole number").waitFor();
    await settings.getByText("Set by NODETERM_SESSION_GRACE_HOURS").waitFor();
    const grace = settings.getByLabel("Grace", { exact: true });
    expect([await grace.inputValue(), await grace.isDisabled()]).toEqual(["0.5", true]);

    sandbox.write("profile/settings.json", '{\n  "watch": true\n  "theme": "dark"\n}');
    await settings.getByRole("alert").getByText("on line 3").waitFor();
    expect(await settings.getByLabel("Theme", { exact: true }).isDisabled()).toBe(true);
  });
});
