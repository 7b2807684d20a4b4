import { randomUUID } from "node:crypto";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect } from "vitest";
import { openSqlite } from "../../src/core/store/sqlite.ts";
import { supervise } from "../support/client.ts";
import { mayUnshare, startComputer } from "../support/computers.ts";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";
import { MOORAGE, ROOT, type Sandbox, until } from "../support/sandbox.ts";
import { installStandIns } from "../support/stand-ins.ts";

const ALPHA = { host: "alpha", id: "a".repeat(32) };
const BETA = { host: "beta", id: "b".repeat(32) };

const both = (box: Sandbox) => Promise.all([startComputer(box, ALPHA), startComputer(box, BETA)]);

/** Leaves the profile as version 0.1.0 did, which wrote the same database and named no owner. */
function forgetOwners(box: Sandbox): void {
  for (const path of ["profiles", "summary.json"]) rmSync(join(box.profile, path), { recursive: true });
}

/** One node, whose processes a listing has written to the ledger. */
async function useOnce(computer: Awaited<ReturnType<typeof startComputer>>): Promise<string> {
  const { name } = await computer.json("new");
  await computer.json("ls");
  return name;
}

function describeShared(name: string, suite: () => void): void {
  describeWith(["tmux"], name, () => {
    beforeEach(({ skip }) => skip(!mayUnshare, "it needs Linux and the right to `unshare`, as root has"));
    suite();
  });
}

describeShared("a home on several machines", () => {
  test.for(["MOORAGE_HOME", "the default folder"])(
    "in %s gives the second a profile of its own, which names the first and cannot wake or end its sessions",
    async (where, { box }) => {
      if (where !== "MOORAGE_HOME") delete box.env.MOORAGE_HOME;
      installStandIns(box);
      const [alpha, beta] = await both(box);
      const { name } = await alpha.idleAgent();
      await alpha.start("daemon");

      const warnings = [expect.stringContaining("the profile of alpha, with 1 node")];
      for (const command of ["ls", "status"])
        expect(await beta.json(command)).toMatchObject({ ok: true, sessions: [], warnings });
      expect(await beta.json("wake", name)).toMatchObject({ ok: false });
      expect(await beta.json("kill", name, "--yes")).toMatchObject({ ok: false });

      const own = await useOnce(beta);
      expect([await alpha.sessionNames(), await beta.sessionNames()]).toEqual([[name], [own]]);
      expect(await alpha.json("status")).toMatchObject({ sessions: [{ name, asleep: false }], warnings: [] });
    },
  );

  test("has one settings file and one service, and a terminal's moorage means its own machine's profile", async ({
    box,
  }) => {
    box.program("systemctl", "exit 0");
    const [alpha, beta] = await both(box);
    await useOnce(alpha);
    const name = await useOnce(beta);
    box.write("profile/settings.json", '{ "nonsense": 1 }');
    expect((await beta.json("ls")).warnings).toContainEqual(expect.stringContaining("nonsense"));

    const { path } = await alpha.json("daemon", "install");
    const unit = readFileSync(path, "utf8");
    expect(await beta.json("daemon", "install")).toMatchObject({ path });
    expect(readFileSync(path, "utf8")).toBe(unit);

    const { own } = await beta.json("profiles");
    await beta.type(name, `node ${MOORAGE} profiles`);
    await until(async () => new RegExp(`${own.key} +beta \\(this one\\) +1 `).test(await beta.screen(name)));
  });

  test("does not resume a conversation from the agents' shared store while another machine has it awake", async ({
    box,
  }) => {
    installStandIns(box);
    const alpha = await startComputer(box, ALPHA);
    const { name, id } = await alpha.idleAgent();
    const { call, newNode } = await supervise(box);
    const resume = { agent: "claude", id, projectId: (await newNode()).projectId };
    await expect(call("conversation.resume", resume)).rejects.toThrow("last seen open on alpha");
    await alpha.json("sleep", name);
    await call("conversation.resume", resume);
    expect(await box.sessionNames()).toHaveLength(2);
  });

  test("that all start at once gives each one profile", async ({ box }) => {
    const computers = await Promise.all(
      ["a", "b", "c", "d"].map((host) => startComputer(box, { host, id: host.repeat(32) })),
    );
    const keys = await Promise.all(
      computers.map((each) => Promise.all([1, 2].map(async () => (await each.json("profiles")).own.key))),
    );
    for (const [one, other] of keys) expect(one).toBe(other);
    expect(new Set(keys.flat()).size).toBe(4);
    expect(keys.flat()).toContain("first");
  });

  test("stays with a machine that is renamed, and with one that restarts under a new name", async ({
    box,
  }) => {
    const alpha = await startComputer(box, ALPHA);
    const name = await useOnce(alpha);
    await alpha.run("hostname", "renamed");
    expect(await alpha.json("status")).toMatchObject({ sessions: [{ name, asleep: false }], warnings: [] });
    await alpha.stop();
    const again = await startComputer(box, { ...ALPHA, host: "renamed-again" });
    expect(await again.json("status")).toMatchObject({ sessions: [{ name, asleep: true }], warnings: [] });
  });

  test.for([
    ["clones with one machine id", ALPHA.id],
    ["containers with none", ""],
  ])("tells apart %s, through a restart too", async ([, id], { box }) => {
    const boot = id ? undefined : randomUUID();
    const start = (host: string) => startComputer(box, { host, id, boot });
    const [one, two] = await Promise.all([start("one"), start("two")]);
    const names = [await useOnce(one), await useOnce(two)];
    await two.stop();
    expect([await one.names(), await (await start("two")).names()]).toEqual(names.map((name) => [name]));
  });

  test("gives a profile back to a machine whose clone passed for it, and the clone's daemon moves on", async ({
    box,
  }) => {
    const alpha = await startComputer(box, ALPHA);
    const name = await useOnce(alpha);
    const clone = await startComputer(box, { ...ALPHA, host: "clone" });
    await clone.start("daemon");
    expect(await clone.names()).toEqual([name]);

    expect((await alpha.json("status")).sessions).toMatchObject([{ name, asleep: false }]);
    const own = await useOnce(clone);
    expect([await alpha.names(), await clone.names()]).toEqual([[name], [own]]);
    await expect
      .poll(async () => (await clone.json("status", "--owners")).sessions[0].owner, { timeout: 15_000 })
      .toMatchObject({ kind: "daemon" });
  });

  test("refuses to guess when its register is damaged", async ({ box }) => {
    await box.json("ls");
    const path = join(box.profile, "profiles/owners.1.json");
    writeFileSync(path, "{");
    expect(await box.json("ls")).toEqual({ ok: false, reason: expect.stringContaining(path) });
  });
});

describeShared("a profile from before profiles had owners", () => {
  test("opens whole and unasked after a restart of its only machine", async ({ box }) => {
    const alpha = await startComputer(box, ALPHA);
    const name = await useOnce(alpha);
    await alpha.start("daemon");
    await alpha.stop();
    forgetOwners(box);
    const again = await startComputer(box, ALPHA);
    expect(await again.json("status")).toMatchObject({ sessions: [{ name, asleep: true }], warnings: [] });
  });

  test("is left alone by a machine that was already up when another used it", async ({ box }) => {
    const [alpha, beta] = await both(box);
    const name = await useOnce(alpha);
    forgetOwners(box);
    expect(await beta.json("status")).toMatchObject({
      sessions: [],
      warnings: [expect.stringContaining("the profile of another machine, with 1 node")],
    });
    await alpha.stop();
    expect(await (await startComputer(box, ALPHA)).names()).toEqual([name]);
  });

  test("goes back to the machine of a session that was started and never listed", async ({ box }) => {
    const [alpha, beta] = await both(box);
    const { name } = await alpha.json("new");
    forgetOwners(box);
    await beta.json("ls");
    expect((await alpha.json("status")).sessions).toMatchObject([{ name, claim: "node" }]);
    expect(await beta.names()).toEqual([]);
  });

  test("is left alone while another machine's supervisor holds it", async ({ box }) => {
    const alpha = await startComputer(box, ALPHA);
    const name = await useOnce(alpha);
    // So that the daemon's pid is none that the other computer will have.
    await alpha.run("sh", "-c", "for each in $(seq 200); do /bin/true; done");
    await alpha.start("daemon");
    forgetOwners(box);
    expect(await (await startComputer(box, BETA)).names()).toEqual([]);
    expect(await alpha.names()).toEqual([name]);
  });

  test.for(["another host", "a container on the same host"])(
    "goes back to the machine that runs its sessions, if %s could not tell and opened it first",
    async (kind, { box }) => {
      const boot = kind === "another host" ? undefined : randomUUID();
      const alpha = await startComputer(box, { ...ALPHA, boot });
      const name = await useOnce(alpha);
      forgetOwners(box);
      const beta = await startComputer(box, { ...BETA, boot });
      expect((await beta.json("profiles")).own.key).toBe("first");
      expect((await alpha.json("status")).sessions).toMatchObject([{ name, asleep: false }]);
      expect(await beta.json("status")).toMatchObject({
        sessions: [],
        warnings: [expect.stringContaining("the profile of alpha")],
      });
    },
  );

  test("warns before a wake or a kill on a machine that could not tell, and not on the one that runs it", async ({
    box,
  }) => {
    installStandIns(box);
    const boot = randomUUID();
    const alpha = await startComputer(box, { ...ALPHA, boot });
    const [agent, shell] = [(await alpha.idleAgent()).name, await useOnce(alpha)];
    forgetOwners(box);
    const beta = await startComputer(box, { ...BETA, boot });
    expect((await beta.json("wake", agent)).reason).toMatch(/an unknown machine.*second copy/);
    expect(await beta.sessionNames()).toEqual([]);
    expect((await beta.json("kill", shell, "--yes")).warnings).toEqual([
      expect.stringContaining("may still run"),
    ]);

    expect((await alpha.json("status")).sessions).toContainEqual(
      expect.objectContaining({ name: agent, claim: "node", asleep: false }),
    );
    await alpha.run("tmux", "-L", "node-terminal", "kill-session", "-t", `=${agent}`);
    expect((await alpha.json("kill", agent, "--yes")).warnings).toEqual([]);
  });
});

describeShared("a takeover", () => {
  test("of a home that moved is offered by doctor, and keeps both profiles' nodes and the old files", async ({
    box,
  }) => {
    installStandIns(box);
    const alpha = await startComputer(box, ALPHA);
    const { name, id } = await alpha.idleAgent();
    await alpha.json("sleep", name);
    await alpha.stop();
    const before = readFileSync(join(box.profile, "moorage.db"));

    const beta = await startComputer(box, BETA);
    const own = await useOnce(beta);
    expect((await beta.json("doctor")).checks).toContainEqual(
      expect.objectContaining({ offer: expect.objectContaining({ action: "Take over from alpha" }) }),
    );
    expect(await beta.json("doctor", "--mend")).toMatchObject({ ok: false });
    expect(await beta.names()).toEqual([own]);

    expect((await beta.json("doctor", "--mend", "--yes")).mended).toEqual([]);
    expect((await beta.json("profiles", "take", "alpha", "--yes")).outcome).toBe(
      "Took over 1 node from alpha.",
    );
    expect(await beta.json("status")).toMatchObject({
      sessions: [
        { name: own, asleep: false },
        { name, asleep: true },
      ],
      warnings: [],
    });
    expect((await beta.json("log")).events).toMatchObject([{ action: "sleep", name }]);
    expect(await beta.json("wake", name)).toMatchObject({ ok: true });
    await until(async () => (await beta.screen(name)).includes(`ready ${id} with 1 earlier turns`));
    expect(readFileSync(join(box.profile, "moorage.db")).equals(before)).toBe(true);
  });

  test("is refused while Moorage runs on the other machine", async ({ box }) => {
    const [alpha, beta] = await both(box);
    const name = await useOnce(alpha);
    await alpha.start("daemon");
    expect(await beta.json("profiles", "take", "alpha", "--yes")).toEqual({
      ok: false,
      reason: expect.stringContaining("Moorage is running on alpha"),
    });
    expect([await alpha.names(), await beta.names()]).toEqual([[name], []]);
  });

  test("warns before it lets a running conversation run twice, and says that a kill ended nothing", async ({
    box,
  }) => {
    installStandIns(box);
    const [alpha, beta] = await both(box);
    const { name } = await alpha.idleAgent();
    const shell = await useOnce(alpha);
    expect(await beta.json("profiles", "take", "alpha")).toMatchObject({ ok: false });
    expect((await beta.json("profiles", "take", "alpha", "--yes")).outcome).toContain("2 sessions may still");

    expect((await beta.json("wake", name)).reason).toMatch(/open on alpha.*second copy/);
    expect(await beta.sessionNames()).toEqual([]);
    expect(await beta.json("wake", name)).toMatchObject({ ok: true });
    expect(await beta.moorage("kill", shell, "--yes")).toMatchObject({
      stdout: expect.stringContaining("Removed the node"),
      stderr: expect.stringContaining("may still run on alpha"),
    });
    expect(await alpha.sessionNames()).toHaveLength(2);
  });

  test("leaves the first machine its sessions, tells it, and lets it take them back", async ({ box }) => {
    const [alpha, beta] = await both(box);
    const name = await useOnce(alpha);
    await beta.json("profiles", "take", "alpha", "--yes");
    expect(await alpha.json("status")).toMatchObject({
      sessions: [{ name, asleep: false, nodeId: null }],
      warnings: [expect.stringContaining("was taken over by beta")],
    });
    expect((await alpha.json("profiles", "take", "beta", "--yes")).outcome).toBe(
      "Took over 1 node from beta.",
    );
    expect((await alpha.json("status")).sessions).toMatchObject([{ name, asleep: false, claim: "node" }]);
    expect(await beta.names()).toEqual([]);
  });

  test("by two machines at once goes to one", async ({ box }) => {
    const [alpha, beta] = await both(box);
    const gamma = await startComputer(box, { host: "gamma", id: "c".repeat(32) });
    const name = await useOnce(alpha);
    const replies = await Promise.all(
      [beta, gamma].map((each) => each.json("profiles", "take", "first", "--yes")),
    );
    expect(replies.filter(({ ok }) => ok)).toHaveLength(1);
    expect([...(await beta.names()), ...(await gamma.names())]).toEqual([name]);
  });

  test("brings every project, node, screen, SSH machine and event of a stored profile", async ({ box }) => {
    const [alpha, beta] = await both(box);
    await alpha.json("profiles");
    const stored = join(ROOT, "test/compatibility/formats/3/profile/moorage.db");
    cpSync(stored, join(box.profile, "moorage.db"));
    expect(await beta.json("profiles", "take", "alpha", "--yes")).toMatchObject({ ok: true });

    const contents = (folder: string) => {
      const database = openSqlite(join(folder, "moorage.db"), {});
      const rows = ["projects", "screens", "machines", "events"].map((table) =>
        database.prepare(`SELECT * FROM ${table}`).all(),
      );
      rows.push(
        // The arguments are sealed on their way, which the tests of the formats read back.
        database
          .prepare(
            "SELECT id, project_id, title, frame, run, resumption ->> 'conversation', pinned FROM nodes",
          )
          .all(),
        database.prepare("SELECT id, json_remove(entry, '$.resumption') FROM ended_conversations").all(),
      );
      database.close();
      return rows;
    };
    for (const rows of contents(box.profile)) expect(rows).not.toEqual([]);
    expect(contents((await beta.json("profiles")).own.folder)).toEqual(contents(box.profile));
  });
});
