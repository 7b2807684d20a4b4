import { expect, test } from "vitest";
import { openProfile } from "../../src/core/store/profile.ts";
import { openSqlite } from "../../src/core/store/sqlite.ts";
import { describeIn, launch } from "../support/windows.ts";
import { newSandbox } from "./app.ts";
import { eventually } from "./screen.ts";

describeIn("chromium", "what puts sessions at risk", () => {
  test.runIf(process.platform === "linux")(
    "is a banner whose button mends it, once for a double click",
    async () => {
      const sandbox = newSandbox();
      sandbox.env.WSL_DISTRO_NAME = "Ubuntu";
      sandbox.program("wsl.exe", 'echo started >>"$HOME/keepers"; shift 3; exec "$@"');
      const { page } = await launch("chromium", sandbox);
      const banner = page.locator(".banners .message", {
        hasText: "Sessions can end with the last WSL window",
      });
      await banner.waitFor();
      await banner.getByRole("button", { name: "Keep WSL running" }).dblclick();
      await page.getByText("WSL now stays up").waitFor();
      await eventually(() => banner.count()).toBe(0);
      expect((await sandbox.run("cat", ["keepers"])).stdout).toBe("started\n");
    },
  );

  // The kill itself needs a real systemd, and is in test/systemd.
  test("a kill for memory marks its node until the banner is dismissed", async () => {
    const sandbox = newSandbox();
    const { name } = await sandbox.json("new", "--title", "A long title that goes on ".repeat(7).trim());
    await sandbox.json("new");
    const kills = { [await sandbox.format(name, "#{@moorage-run}")]: { count: 1, at: 1, dismissed: false } };
    const database = openSqlite(openProfile(sandbox.env).database);
    database.prepare("INSERT INTO meta VALUES ('out-of-memory', ?)").run(JSON.stringify(kills));
    database.close();

    const { page } = await launch("chromium", sandbox);
    const marks = page.getByRole("img", { name: "It ran out of memory" });
    await eventually(() => marks.count()).toBe(1);
    await page.locator(".banners .message", { hasText: "ran out of memory" }).getByRole("button").click();
    await eventually(() => marks.count()).toBe(0);
    expect((await sandbox.json("status")).sessions.map(({ outOfMemoryAt }) => outOfMemoryAt)).toEqual([
      null,
      null,
    ]);
  });
});
