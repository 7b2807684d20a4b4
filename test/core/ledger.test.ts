import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import fc from "fast-check";
import { expect, vi } from "vitest";
import { LocalMachine } from "../../src/core/machine/local.ts";
import { openSqlite } from "../../src/core/store/sqlite.ts";
import { query, supervise, superviseHere } from "../support/client.ts";
import { escapeFrom, sleeper } from "../support/escapes.ts";
import { test } from "../support/fixture.ts";
import { describeWith, programs } from "../support/programs.ts";
import { isRunning, signal, until } from "../support/sandbox.ts";

const recorded = (box, role: string) =>
  query(box, `SELECT pid FROM ledger_processes WHERE role = '${role}'`).map(({ pid }) => pid);
const alter = (box, sql: string) => openSqlite(join(box.profile, "moorage.db"), {}).exec(sql).close();
const refuseWrites = (box, table: string) =>
  alter(
    box,
    `CREATE TRIGGER full_${table} BEFORE INSERT ON ${table} BEGIN SELECT RAISE(FAIL, 'disk is full'); END`,
  );

describeWith(["tmux"], "the ledger", () => {
  test("the watch records a member that later loses every other clue, and no secret", async ({ box }) => {
    const { newNode, clock, sweep } = await superviseHere(box);
    const { session } = await newNode();
    const hidden = `env -i setsid ${sleeper("hidden")} s3cr3t-argument </dev/null >/dev/null 2>&1`;
    await box.type(session.name, `KEY=s3cr3t-variable sh -c 'echo $$ >parent; "$@" & wait' sh ${hidden}`);
    const [parent, pid] = [await box.pidFrom("parent"), await box.pidFrom("hidden")];
    await clock.advance(15_000);
    signal(parent, "SIGKILL");
    await until(() => !isRunning(parent));
    expect((await sweep()).sessions[0].processes).toContainEqual(
      expect.objectContaining({ pid, leftTree: true }),
    );
    for (const file of readdirSync(box.profile).filter((name) => name.startsWith("moorage.db"))) {
      expect((await box.run("grep", ["-c", "s3cr3t", join(box.profile, file)])).stdout).toBe("0\n");
    }
  });

  test("with watch: false no process table is read on a timer", async ({ box }) => {
    box.write("profile/settings.json", '{ "watch": false }');
    const machine = new LocalMachine(box.env);
    const snapshot = vi.spyOn(machine, "snapshot");
    const { newNode, clock, core } = await superviseHere(box, { machine });
    await newNode();
    await clock.advance(1000);
    await core.machines.local.tracker.caughtUp();
    snapshot.mockClear();
    await clock.advance(130_000);
    expect(snapshot).not.toHaveBeenCalled();
    box.write("profile/settings.json", "{}");
    await clock.advance(15_000);
    expect(snapshot).toHaveBeenCalledOnce();
  });

  test("a kill deletes no entry; the audit does, and closes out a session that died unnoticed", async ({
    box,
  }) => {
    const { newNode, clock, call, view } = await superviseHere(box);
    const [killed, died, alive] = [await newNode(), await newNode(), await newNode()];
    await view(killed.id);
    await call("session.end", { session: killed.session });
    expect([recorded(box, "member").length, recorded(box, "helper").length]).toEqual([3, 1]);

    const pane = Number(await box.format(died.session.name, "#{pane_pid}"));
    await box.tmux("node-terminal", "kill-session", "-t", `=${died.session.name}`);
    await until(() => !isRunning(pane));
    await clock.advance(60_000);
    expect([recorded(box, "member").length, recorded(box, "helper").length]).toEqual([1, 0]);
    expect(query(box, "SELECT name FROM ledger_sessions WHERE closed_at IS NULL")).toEqual([
      { name: alive.session.name },
    ]);
  });

  test("when it cannot be written, starts fail and leave nothing, while a kill goes ahead", async ({
    box,
  }) => {
    const { newNode, call, view, seen } = await supervise(box);
    const { id, session } = await newNode();
    for (const table of ["ledger_sessions", "ledger_processes", "ledger_endings"]) refuseWrites(box, table);
    await expect(newNode()).rejects.toThrow("disk is full");
    await expect(view(id)).rejects.toThrow("disk is full");
    await expect.poll(() => box.format(session.name, "#{session_attached}")).toBe("0");
    expect([await box.sessionNames(), seen.workspace.nodes.length]).toEqual([[session.name], 1]);

    const members = await escapeFrom(box, session.name, ["env-i"]);
    expect((await call("session.end", { session })).warnings).toEqual([
      expect.stringContaining("disk is full"),
    ]);
    expect(members.filter(isRunning)).toEqual([]);
  });

  test("a start that times out is killed", async ({ box }) => {
    box.program(
      "tmux",
      `${programs.tmux.path} "$@" || exit; case "$*" in *new-session*) exec sleep 600;; esac`,
    );
    await box.run(programs.tmux.path, [
      "-L",
      "node-terminal",
      "-f",
      "/dev/null",
      "new-session",
      "-d",
      "-s",
      "other",
    ]);
    expect((await box.json("new")).reason).toContain("did not answer within 5 s");
    expect([await box.sessionNames(), query(box, "SELECT * FROM nodes")]).toEqual([["other"], []]);
  });

  test("the next supervisor ends a killed one's helpers, but not a reused pid or another boot's", async ({
    box,
  }) => {
    await box.json("ls");
    const sleepers = [0, 1, 2].map(() => box.spawn("sleep", ["600"]).pid);
    const machine = new LocalMachine(box.env);
    const [helper, reused, otherBoot] = await machine.identify(sleepers);
    for (const { boot, pid, start } of [
      helper,
      { ...reused, start: reused.start - 1 },
      { ...otherBoot, boot: "earlier" },
    ]) {
      alter(
        box,
        `INSERT INTO ledger_processes VALUES ('local', '${boot}', ${pid}, ${start}, 'helper', NULL)`,
      );
    }
    const { clock } = await superviseHere(box);
    await until(() => !isRunning(helper.pid));
    await clock.advance(60_000);
    expect([sleepers.filter(isRunning), recorded(box, "helper")]).toEqual([[reused.pid, otherBoot.pid], []]);
  });

  test.for([
    ["before", "cancels", ""],
    ["after", "finishes", `${programs.tmux.path} "$@";`],
  ])("killed %s the commit, the next supervisor %s the ending", async ([moment, , first], { box }) => {
    const { newNode, client, child } = await supervise(box);
    const { session } = await newNode();
    const members = await escapeFrom(box, session.name, ["setsid", "env-i"]);
    box.program(
      "tmux",
      `case "$*" in *kill-session*) ${first} kill -9 ${child.pid}; exit;; esac; exec ${programs.tmux.path} "$@"`,
    );
    await Promise.all([client.call("session.end", { session }), once(child, "exit")]);

    const lives = moment === "before";
    expect(await box.json("ls")).toMatchObject({ sessions: lives ? [{ claim: "node" }] : [], strays: [] });
    expect([members.filter(isRunning), query(box, "SELECT * FROM nodes").length]).toEqual(
      lives ? [members, 1] : [[], 0],
    );
    expect(query(box, "SELECT * FROM ledger_endings WHERE NOT settled")).toEqual([]);
  });

  test("kill -9 at 20 random moments loses no session and leaves no process unaccounted", {
    timeout: 180_000,
  }, async ({ box }) => {
    box.program(
      "work",
      "setsid -f sleep 600 </dev/null >/dev/null 2>&1; (env -i nohup sleep 600 >/dev/null 2>&1 &); echo working; exec sleep 600",
    );
    const place = { machine: "local", folder: box.home };
    let keeper: string | undefined;

    for (const [round, pauseMs] of fc.sample(fc.noBias(fc.nat(150)), { seed: 20, numRuns: 20 }).entries()) {
      const { newNode, client, child, view } = await supervise(box);
      keeper ??= (await newNode()).session.name;
      const victim = await newNode({ command: ["work"] });
      await until(async () => (await box.screen(victim.session.name)).includes("working"));
      await view(victim.id);
      const answers = Promise.all([
        client.call("session.end", { session: victim.session }),
        client.call("node.create", { place, command: ["work"], title: `round ${round}` }),
      ]);
      await delay(pauseMs);
      child.kill("SIGKILL");
      const [ended, created] = await answers;

      await expect
        .poll(async () => {
          const { sessions, strays } = await box.json("ls");
          const names = sessions.map(({ name }) => name);
          const listed = [...sessions.flatMap(({ processes }) => processes ?? []), ...strays].map(
            ({ pid }) => pid,
          );
          const isServer = (pid: number) =>
            existsSync(`/proc/${pid}`) && readFileSync(`/proc/${pid}/comm`, "utf8") === "tmux: server\n";
          return {
            unaccounted: box
              .pids()
              .filter((pid) => isRunning(pid) && !listed.includes(pid) && !isServer(pid)),
            withoutNode: sessions.filter(({ claim }) => claim !== "node"),
            lost: [keeper, ...(created.ok ? [created.name] : [])].filter((name) => !names.includes(name)),
            undead: ended.ok && names.includes(victim.session.name),
          };
        })
        .toEqual({ unaccounted: [], withoutNode: [], lost: [], undead: false });
    }
  });
});
