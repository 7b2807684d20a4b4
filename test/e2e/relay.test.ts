import { readFileSync } from "node:fs";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { devServer } from "../support/dev-server.ts";
import { installEditor } from "../support/editor.ts";
import { describeWith } from "../support/programs.ts";
import { startRelayHost } from "../support/relay.ts";
import { startSshd } from "../support/sshd.ts";
import { describeIn, launchElectron, openInChromium } from "../support/windows.ts";
import { freePort } from "../support/wire.ts";
import { newSandbox } from "./app.ts";
import { expectAccessible } from "./axe.ts";
import { describeOverSsh, tabs } from "./remote.ts";
import {
  activeTab,
  boxOf,
  button,
  confirmation,
  drag,
  dropFiles,
  enter,
  eventually,
  linesOf,
  nodes,
  nodeTitled,
  promptIn,
  sheet,
} from "./screen.ts";

const SLOW = { timeout: 120_000 };

async function connectInNewProject(page: Page, alias: string) {
  const form = sheet(page, "New project");
  await button(page, "New project").click();
  await form.getByLabel("Machine").selectOption(alias);
  await button(form, "Connect").click();
  return form;
}

describeWith(["sshd"], "a relay", () =>
  describeIn("electron", "in the desktop app", () => {
    test(
      "is offered, works as a project here does, and is forgotten without ending anything",
      SLOW,
      async () => {
        const box = newSandbox();
        const { far, wire } = await startRelayHost(box);
        const [editedHere, editedThere] = [installEditor(box), installEditor(far)];
        const { electron, page, readClipboard } = await launchElectron(box);
        const handed = await electron.evaluateHandle(({ shell }) => {
          const addresses: string[] = [];
          shell.openExternal = async (address) => void addresses.push(address);
          return addresses;
        });
        await promptIn(nodes(page));
        async function chooseInMenu(item: string) {
          await button(page, "Actions for shop on far").click();
          await page.getByRole("menuitem", { name: item }).click();
        }

        const form = await connectInNewProject(page, "far");
        await form.getByText("Moorage runs there too").waitFor();
        await button(form, "Open as a relay").click();
        await eventually(() => form.getByLabel("Machine").inputValue()).toBe("far (relay)");
        await form.getByLabel("Name").fill("shop");
        await button(form, "Create project").click();
        await eventually(() => activeTab(page)).toBe("shop");
        const terminal = nodes(page);
        const screen = terminal.locator(".xterm-screen");
        await enter(terminal, "clear; echo $HOME");
        await eventually(async () => (await linesOf(terminal))[0]).toBe(far.home);

        // A selection goes through the far tmux, and comes back as a request to write the clipboard.
        const { x, y, width } = await boxOf(screen);
        await drag(page, { x: x + 1, y: y + 8 }, { x: width - 20, y: 0 });
        await eventually(async () => (await readClipboard()).trim()).toBe(far.home);

        // Both share a disk here, so only the copy's place shows that the file was sent.
        await enter(terminal, "clear");
        await page.keyboard.type("cp ");
        await dropFiles(screen, [box.write("note.txt", "from here")]);
        await eventually(async () => (await linesOf(terminal)).join("")).toMatch(/cp .*note\.txt/);
        expect((await linesOf(terminal)).join("")).not.toContain(box.root);
        await enter(terminal, "~/copied");
        await eventually(() => readFileSync(`${far.home}/copied`, "utf8")).toBe("from here");

        await chooseInMenu("Open in editor");
        await eventually(() => editedHere().flat().join(" ")).toContain("ssh-remote");
        expect(editedThere()).toEqual([]);

        const port = await freePort();
        await enter(terminal, `clear; echo http://localhost:${port}/; ${devServer(far, port).join(" ")}`);
        await eventually(async () => (await linesOf(terminal))[1]).toBe("ready");
        // xterm keeps the links of the row that the pointer was last on.
        await screen.hover();
        await screen.click({ position: { x: 40, y: 8 }, modifiers: ["ControlOrMeta"] });
        await button(page, "1 forwarded port").waitFor();
        await eventually(() => handed.evaluate(({ length }) => length)).toBe(1);
        expect((await fetch(await handed.evaluate(([address]) => address))).ok).toBe(true);

        wire.down();
        await terminal.getByText("Out of reach").waitFor();
        await page.reload();
        await page.getByText("It was last heard from just now.").waitFor();
        expect([await activeTab(page), await terminal.count()]).toEqual(["shop", 0]);
        wire.up();
        await eventually(() => linesOf(terminal)).toContain("ready");

        await chooseInMenu("Disconnect");
        await page.getByText("Disconnected from far").waitFor();
        await button(page, "Connect").click();
        await eventually(() => linesOf(terminal)).toContain("ready");

        await chooseInMenu("Close");
        await button(page, "1 closed project").click();
        await button(page, "Reopen shop").click();
        await eventually(() => activeTab(page)).toBe("shop");
        await chooseInMenu("Forget relay…");
        await button(confirmation(page), "Forget relay").click();
        await eventually(() => tabs(page).getByRole("listitem").count()).toBe(1);
        expect((await far.json("status")).sessions).toMatchObject([{ asleep: false }]);
      },
    );
  }),
);

describeOverSsh("a shared project", () => {
  test("is watched with a shared key, until its owner cuts that off", SLOW, async () => {
    const box = newSandbox();
    const host = await startRelayHost(box);
    await startSshd(box, { alias: "bare" });
    const core = await host.owner();
    const { projectId } = await core.newNode({ title: "build" });
    await core.call("project.update", { projectId, name: "shop" });
    await host.share("sam", "--view", "--project", "shop");
    const owner = await openInChromium((await host.far.serve()).link);
    const guest = await openInChromium((await box.serve()).link);
    const [owned, watched] = [nodeTitled(owner, "build"), nodeTitled(guest, "build")];

    const form = await connectInNewProject(guest, "bare");
    await form.getByText("Connected to").waitFor();
    await button(form, "Open as a relay").click();
    await form
      .getByRole("alert")
      .getByText(/install/i)
      .waitFor();
    await button(form, "Cancel").click();

    await connectInNewProject(guest, "sam");
    await watched.getByText("view only").waitFor();
    await watched.locator(".xterm-screen").click();
    await guest.keyboard.type("echo intruder\n");
    await enter(owned, "echo $((6 * 7))");
    await eventually(() => linesOf(watched)).toContain("42");
    await eventually(() => linesOf(watched)).toEqual(await linesOf(owned));
    expect((await linesOf(owned)).join("")).not.toContain("intruder");
    expect(await guest.locator(".toasts .message").count()).toBe(0);

    await button(owner, "1 guest connected").click();
    await expectAccessible("guests", owner.getByText("Watches “shop”"));
    await button(owner, "Cut off sam").click();
    await watched.getByText("Out of reach").waitFor();
    await guest
      .locator(".banners")
      .getByText(/cut .*off/)
      .waitFor();
    await button(owner, "Let back in: sam").click();
    await eventually(() => linesOf(watched)).toContain("42");
  });
});
