import { readFileSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { openSqlite } from "../../src/core/store/sqlite.ts";
import { programs } from "../support/programs.ts";
import { describeIn, launch } from "../support/windows.ts";
import { newSandbox } from "./app.ts";
import { button, confirmation, nodes, panel, pill, promptIn, row } from "./screen.ts";

describeIn("electron", "another program's database", () => {
  test("is explained and left untouched, and Try again starts once it is gone", async () => {
    const sandbox = newSandbox();
    const database = sandbox.write("profile/moorage.db", "");
    openSqlite(database, {}).exec("CREATE TABLE theirs (id)").close();
    const before = readFileSync(database);
    const { page } = await launch("electron", sandbox);
    expect(await page.getByRole("alert").innerText()).toContain(database);
    expect(readFileSync(database)).toEqual(before);

    rmSync(database);
    await button(page, "Try again").click();
    await promptIn(nodes(page));
  });
});

describeIn("chromium", "a tmux that fails", () => {
  test("makes a kill say that it did not land, and the panel that it could not measure", async () => {
    const sandbox = newSandbox();
    const working = `exec ${programs.tmux.path} "$@"`;
    sandbox.program("tmux", working);
    const { page } = await launch("chromium", sandbox);
    await promptIn(nodes(page));
    await sandbox.orphan("nt-stubborn");
    await pill(page).click();
    await button(page, "End nt-stubborn").click();
    await confirmation(page).waitFor();

    sandbox.program("tmux", "echo 'libevent is missing' >&2; exit 127");
    await button(page, "End session").click();
    await panel(page).getByText("Could not end “nt-stubborn”").waitFor();
    expect(await panel(page).locator(".placeholder[role=alert]").innerText()).toMatch(
      /Could not measure.*libevent/s,
    );

    sandbox.program("tmux", working);
    await button(page, "Refresh").click();
    await row(page, "nt-stubborn").waitFor();
  });
});
