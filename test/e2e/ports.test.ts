import type { Locator } from "playwright-core";
import { beforeEach, expect, test } from "vitest";
import { connect } from "../support/client.ts";
import { devServer } from "../support/dev-server.ts";
import { mayIsolate, NEEDS_ISOLATION } from "../support/namespace.ts";
import { describeWith } from "../support/programs.ts";
import { until } from "../support/sandbox.ts";
import { newRemoteNode, REMOTE, startSshd } from "../support/sshd.ts";
import { describeIn, launchElectron } from "../support/windows.ts";
import { freePort } from "../support/wire.ts";
import { newSandbox } from "./app.ts";
import { expectAccessible } from "./axe.ts";
import { openTab, openWithProjects } from "./remote.ts";
import { button, enter, eventually, linesOf, nodes, nodeTitled, pill, promptIn, row } from "./screen.ts";

const SLOW = { timeout: 120_000 };

const get = (address: string) =>
  fetch(address, { headers: { connection: "close" } }).then(
    (response) => response.text(),
    () => null,
  );

async function serveIn(terminal: Locator, link: string, server: string[]) {
  await enter(terminal, `clear; echo '${link}'; ${server.join(" ")}`);
  await eventually(async () => (await linesOf(terminal)).slice(0, 2)).toEqual([link, "ready"]);
}

const clickLink = (terminal: Locator, clickCount = 1) =>
  terminal
    .locator(".xterm-screen")
    .click({ position: { x: 40, y: 8 }, modifiers: ["ControlOrMeta"], clickCount });

describeWith(["sshd"], "a remote dev server", () => {
  beforeEach(({ skip }) => skip(!mayIsolate, NEEDS_ISOLATION));

  describeIn("electron", "the window", () => {
    test("opens by one click, and again after a cut link", SLOW, async () => {
      const sandbox = newSandbox();
      const remote = await startSshd(sandbox, { isolated: true });
      const { electron, page } = await launchElectron(sandbox);
      await promptIn(nodes(page));
      const handed = await electron.evaluateHandle(({ shell }) => {
        const addresses: string[] = [];
        shell.openExternal = async (address) => void addresses.push(address);
        return addresses;
      });
      const opened = () => handed.evaluate((addresses) => addresses);
      const core = await connect(sandbox);
      const { projectId, session } = await newRemoteNode(core, remote, { title: "shop" });
      await core.call("project.update", { projectId, name: "far" });
      await openTab(page, "far");
      const [terminal, port] = [nodeTitled(page, "shop"), await freePort()];
      const address = `http://localhost:${port}/cart?item=1#top`;
      await serveIn(terminal, address.replace("localhost", "0.0.0.0"), devServer(remote.far, port));
      expect(await get(address)).toBe(null);

      await clickLink(terminal, 2);
      await eventually(opened).toEqual([address]);
      expect(await get(address)).toBe("served /cart?item=1");
      await button(terminal, `Forwarded: ${port}`).waitFor();

      const logins = remote.logins();
      remote.wire.cut();
      await until(() => remote.logins() > logins);
      await eventually(() => get(address)).toBe("served /cart?item=1");
      await pill(page).click();
      await button(row(page, "shop"), `:${port}`).click();
      await eventually(opened).toEqual([address, `http://localhost:${port}/`]);
      expect(await get(`http://localhost:${port}/`)).toBe("served /");
      await page.keyboard.press("Escape");

      await core.call("session.end", { session });
      await button(page, "1 forwarded port").click();
      await page.getByText(`${session.name}, no longer listed`).waitFor();
      await button(page, `Stop forwarding port ${port}`).click();
      await button(page, "1 forwarded port").waitFor({ state: "detached" });
      expect((await core.call("port.list")).forwards).toEqual([]);
    });
  });

  describeIn("chromium", "the window", () => {
    test("opens in a tab that cannot reach ours, and says on which machine", SLOW, async () => {
      const sandbox = newSandbox();
      const remote = await startSshd(sandbox, { isolated: true });
      const { page, core, made } = await openWithProjects(sandbox, [remote]);
      const [port, here] = [await freePort(), core.seen.machines[0].label];
      await remote.far.type(made[1].session.name, devServer(remote.far, port).join(" "), REMOTE);
      await until(async () => (await remote.far.screen(made[1].session.name, REMOTE)).includes("ready"));
      await openTab(page, "far");
      await pill(page).click();

      const [tab] = await Promise.all([
        page.context().waitForEvent("page"),
        button(row(page, "far"), `:${port}`).click(),
      ]);
      await tab.getByText("served /").waitFor();
      expect(await tab.evaluate(() => [window.opener, document.referrer])).toEqual([null, ""]);
      await page.getByText(`Port ${port} of ${remote.alias} is at localhost:${port} on ${here}`).waitFor();

      await page.evaluate(() => Object.assign(window, { open: () => null }));
      await page.keyboard.press("Escape");
      await button(page, `Forwarded: ${port}`).click();
      await expectAccessible("forwards", page.getByText(`Forwarded to localhost on ${here}`));
      await button(page, `Open port ${port}`).click();
      await page.getByText(`The browser allowed no new tab. Open http://localhost:${port}/`).waitFor();
    });
  });
});
