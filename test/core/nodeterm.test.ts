import { join } from "node:path";
import { expect } from "vitest";
import { supervise } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";

const DATA = "home/.config/node-terminal";
const file = (name: string, id: string) => ({ name, nodes: [{ id, title: `title of ${id}`, other: 1 }] });
const claims = async (box) =>
  Object.fromEntries(
    (await box.json("ls")).sessions.map((row) => [row.name, [row.claim, row.title, row.project]]),
  );

describeWith(["tmux"], "beside nodeterm", () => {
  test("its sessions are shown under their titles, from every kind of entry", async ({ box }) => {
    box.write("work/.nodeterm/project.json", `\ufeff${JSON.stringify(file("x", "in.folder"))}`);
    box.write(`${DATA}/inline-projects/c.json`, JSON.stringify(file("x", "data")));
    const entries = [
      { id: "a", name: "Folder", closed: true, cwd: join(box.root, "work") },
      { id: "b", name: "Remote", ssh: { server: {}, remoteCwd: "/" }, cache: file("x", "cached") },
      { id: "c", name: "Data", dataFile: true, project: file("x", "stale") },
      { id: "d", name: "Inline", project: file("x", "inline") },
    ];
    box.write(`${DATA}/workspace.json`, JSON.stringify({ version: 3, entries }));
    box.write(
      "home/.nodeterm-server/workspace.json",
      JSON.stringify({ version: 2, projects: [{ id: "e", ...file("Old", "old") }] }),
    );
    for (const id of ["in_folder", "cached", "data", "stale", "inline", "old"]) await box.orphan(`nt-${id}`);
    expect(await claims(box)).toEqual({
      "nt-in_folder": ["other-app", "title of in.folder", "Folder"],
      "nt-cached": ["other-app", "title of cached", "Remote"],
      "nt-data": ["other-app", "title of data", "Data"],
      "nt-stale": ["orphan", null, null],
      "nt-inline": ["other-app", "title of inline", "Inline"],
      "nt-old": ["other-app", "title of old", "Old"],
    });
  });

  test.for(["{ cut", '{"version":4}', '{"version":3,"entries":[{"id":"a","cwd":"/no/such"}]}'])(
    "an index of %s leaves unclaimed sessions unknown",
    async (text, { box }) => {
      box.write(`${DATA}/workspace.json`, text);
      await box.orphan("nt-whose");
      const { name } = await box.json("new", "--title", "Ours");
      expect(await claims(box)).toEqual({
        "nt-whose": ["unknown", null, null],
        [name]: ["node", "Ours", "home"],
      });
      expect((await box.json("ls")).warnings).toEqual([expect.stringContaining("nodeterm's")]);
    },
  );

  test("doctor says that it is installed, and the app warns until that is dismissed", async ({ box }) => {
    box.write(`${DATA}/workspace.json`, '{"version":3,"entries":[]}');
    expect((await box.json("doctor")).checks).toContainEqual(
      expect.objectContaining({ name: "nodeterm", status: "warning" }),
    );
    const { client, call, seen } = await supervise(box);
    // Or the push for the window's own subscription could be counted below.
    await expect.poll(() => seen.notices).toHaveLength(1);
    const pushed = [];
    client.subscribe("notices", (notices) => pushed.push(notices.map(({ id }) => id)));
    await expect.poll(() => pushed).toEqual([["nodeterm"]]);
    await call("profile.dismissNotice", { noticeId: "nodeterm" });
    expect(pushed).toEqual([["nodeterm"], []]);
  });
});
