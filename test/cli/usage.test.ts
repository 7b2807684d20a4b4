import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { openSqlite } from "../../src/core/store/sqlite.ts";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";
import { MOORAGE, ROOT } from "../support/sandbox.ts";

test("--help and --version succeed", async ({ box }) => {
  expect(await box.moorage("--help")).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/ls.*new.*kill.*serve/s),
  });
  const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  expect(await box.moorage("--version")).toMatchObject({ status: 0, stdout: `${version}\n` });
});

test.for([
  ["nonsense"],
  ["ls", "--nonsense"],
  ["kill"],
  ["kill", "nt-a", "--socket", "default"],
  ["serve", "--port", "x"],
])("wrong usage exits 2: %s %s", async (words, { box }) => {
  const { status, stdout } = await box.moorage(...words, "--json");
  expect([status, JSON.parse(stdout)]).toEqual([2, { ok: false, reason: expect.any(String) }]);
});

describeWith(["tmux"], "moorage doctor", () => {
  test("passes on a sound machine, and exits 1 with a remedy on a broken one", async ({ box }) => {
    expect(await box.json("doctor")).toMatchObject({
      ok: true,
      checks: expect.arrayContaining([expect.objectContaining({ name: "tmux", status: "ok" })]),
    });
    openSqlite(box.write("broken/moorage.db", ""), {}).exec("CREATE TABLE theirs (id)").close();
    const env = { PATH: box.home, SHELL: "/bin/false", MOORAGE_HOME: join(box.root, "broken") };
    const { status, stdout } = await box.run(process.execPath, [MOORAGE, "doctor", "--json"], { env });
    expect(status).toBe(1);
    expect(JSON.parse(stdout).checks.filter((check) => check.status === "broken")).toMatchObject([
      { name: "tmux", remedy: expect.stringContaining("Install") },
      { name: "database", detail: expect.stringContaining("not one of Moorage's") },
    ]);
  });
});

test("npm start names the command that installs tmux when it cannot ask", async ({ box }) => {
  box.program("apt-get", "exit 1");
  const { status, stderr } = await box.run(process.execPath, [join(ROOT, "scripts/start.js")], {
    env: { PATH: join(box.root, "bin") },
  });
  expect([status, stderr]).toEqual([1, expect.stringMatching(/Run: (sudo )?apt-get install -y tmux/)]);
});
