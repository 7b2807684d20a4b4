import { expect, test } from "vitest";
import { failure, type Reply } from "../../src/protocol/reply.ts";
import { describeIn } from "../support/windows.ts";
import { expectAccessible } from "./axe.ts";
import { button, eventually, sheet } from "./screen.ts";
import { openScripted } from "./scripted.ts";

const FOLDERS = ["~/shop", "~/shop ", "~/site", "~/site/shop"];

function complete(path: string): Reply<{ folders: string[] }> {
  const isNext = (folder: string) => folder.startsWith(path) && !folder.slice(path.length).includes("/");
  return { ok: true, folders: FOLDERS.filter(isNext) };
}

async function openDialog() {
  const { supervisor, page } = await openScripted((supervisor) => {
    supervisor.answers["machine.completeFolder"] = ({ path }) => complete(path);
    supervisor.answers["project.create"] = () => failure("Not today.");
  });
  await button(page, "New project").click();
  const dialog = sheet(page, "New project");
  const list = dialog.getByRole("listbox");
  const offered = () => list.getByRole("option").locator(".truncate").allTextContents();
  await eventually(offered).toEqual(["shop", "shop ", "site"]);
  const created = () => supervisor.callsOf("project.create").map(({ folder }) => folder);
  return {
    supervisor,
    page,
    dialog,
    list,
    offered,
    created,
    field: dialog.getByRole("combobox", { name: "Folder" }),
  };
}

describeIn("chromium", "the folder field", () => {
  test("takes a folder by arrows with Tab or Enter, and otherwise leaves the keys to the form", async () => {
    const { page, dialog, list, offered, created, field } = await openDialog();
    const press = async (...keys: string[]) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await expectAccessible("folder field", list);
    await press("ArrowDown", "ArrowUp", "Enter");
    await eventually(created).toEqual(["~/"]);

    await press("ArrowDown", "ArrowDown");
    expect(await list.getByRole("option", { selected: true }).count()).toBe(1);
    await press("Enter");
    expect(await field.inputValue()).toBe("~/shop /");
    await dialog.getByText("No further folders.").waitFor();
    await expectAccessible("no folders", field);

    await field.fill("/si");
    await press("Home", "~");
    await eventually(offered).toEqual(["site"]);
    await press("Tab");
    await eventually(offered).toEqual(["shop"]);
    await press("ArrowDown", "Tab", "Enter");
    await eventually(created).toEqual(["~/", "~/site/shop/"]);

    await press("Escape");
    await button(page, "New project").and(page.locator(":focus")).waitFor();
  });

  test("discards a late answer, and a folder under the pointer is not taken by Enter", async () => {
    const { supervisor, page, dialog, list, offered, created, field } = await openDialog();
    let answerLate = () => {};
    supervisor.answers["machine.completeFolder"] = ({ path }) =>
      path === "~/s"
        ? new Promise((resolve) => (answerLate = () => resolve(complete(path))))
        : complete(path);
    await field.press("End");
    await page.keyboard.type("si");
    await eventually(offered).toEqual(["site"]);
    answerLate();

    await list.getByRole("option").hover();
    await page.keyboard.press("Enter");
    // This answer follows the late one on the same connection.
    await dialog.getByText("Not today.").waitFor();
    expect(created()).toEqual(["~/si"]);
    expect(await offered()).toEqual(["site"]);

    for (const whole of ["~/shop", "/srv/shop"]) {
      await field.fill("~/");
      await page.keyboard.type(whole);
      expect(await field.inputValue()).toBe(whole);
    }
  });
});
