import { expect, test } from "vitest";
import { mayUnshare, startComputer } from "../support/computers.ts";
import { installStandIns } from "../support/stand-ins.ts";
import { describeIn, EDITIONS, launch } from "../support/windows.ts";
import { newSandbox } from "./app.ts";

for (const edition of EDITIONS) {
  describeIn(edition, "another machine's profile", () => {
    test("is named, is taken over by a button, and warns before a second copy", async ({ skip }) => {
      skip(!mayUnshare, "it needs Linux and the right to `unshare`, as root has");
      const sandbox = newSandbox();
      installStandIns(sandbox);
      const laptop = await startComputer(sandbox, { host: "old-laptop", id: "a".repeat(32) });
      await laptop.idleAgent();
      const { page } = await launch(edition, sandbox);
      const notice = page.getByText("This home folder also holds the profile of old-laptop, with 1 node");
      await notice.waitFor();

      await page.getByRole("button", { name: "Take over from old-laptop" }).click();
      await page.getByText("Took over 1 node from old-laptop.").waitFor();
      await notice.waitFor({ state: "detached" });
      await page.getByText("home", { exact: true }).click();
      await page.getByText("Left on old-laptop", { exact: true }).waitFor();
      await page.getByRole("button", { name: "Wake", exact: true }).click();
      await page.getByText("a wake here starts a second copy").first().waitFor();
      expect(await sandbox.sessionNames()).toHaveLength(1);
    });
  });
}
