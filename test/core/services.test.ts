import { expect } from "vitest";
import { escapeFrom, sleeper } from "../support/escapes.ts";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";
import { isRunning, MOORAGE, type Sandbox } from "../support/sandbox.ts";
import { accepted, clientCommand, daemonCommand } from "../support/services.ts";
import { REMOTE, startSshd } from "../support/sshd.ts";

async function siteOf(box: Sandbox, where = "here") {
  const [there, socket, host] =
    where === "here" ? [box, "node-terminal", []] : [(await startSshd(box)).far, REMOTE, ["--host", "far"]];
  const json = (...words: string[]) => box.json(...words, ...host);
  const type = (name: string, line: string) => there.type(name, line, socket);
  return {
    there,
    socket,
    json,
    type,
    newShell: async () => (await json("new")).name,
    async daemonIn(session: string, name: string, family: "unix" | "tcp") {
      await type(session, daemonCommand(there, name, family));
      return there.pidFrom(name);
    },
  };
}

const pidsOf = (processes) => processes.map(({ pid }) => pid).sort();

describeWith(["tmux", "sshd"], "a daemon that Moorage has never heard of", () => {
  test.for(["here", "over SSH"])(
    "is shared %s if another session is connected to it, and else is not",
    async (where, { box }) => {
      const { there, socket, json, type, newShell, daemonIn } = await siteOf(box, where);
      const [first, second] = [await newShell(), await newShell()];
      const shared = [await daemonIn(first, "quayd", "unix"), await daemonIn(first, "wharfd", "tcp")];
      const own = [
        await daemonIn(first, "devserver", "tcp"),
        ...(await escapeFrom(there, first, ["setsid"], socket)),
      ];
      await type(first, `${clientCommand(there, "devserver")} &`);
      await type(second, `${clientCommand(there, "quayd")} & ${clientCommand(there, "wharfd")} &`);
      await Promise.all(["quayd", "wharfd", "devserver"].map((name) => accepted(there, name)));

      const row = (await json("ls")).sessions.find(({ name }) => name === first);
      expect(pidsOf(row.sharedServices)).toEqual([shared[0]]);
      // It may be a dev server that a browser looks at, so it stays in view, with its memory and its port.
      expect(row.processes.filter(({ doubt }) => doubt)).toMatchObject([
        { pid: shared[1], ports: [expect.any(Number)] },
      ]);
      const receipt = await json("kill", first, "--yes");
      expect(pidsOf(receipt.survivors)).toEqual(shared.toSorted());
      expect(receipt.survivors[0].why).toContain("a client elsewhere");
      const after = await json("ls");
      expect([after.strays, pidsOf(after.services)]).toEqual([[], shared.toSorted()]);
      expect((await json("kill", "--strays", "--yes")).endedProcesses).toEqual([]);
      expect([...shared, ...own].filter(isRunning)).toEqual(shared);

      // Its next client may come at any time, so it still goes only by name.
      await json("kill", second, "--yes");
      expect(pidsOf((await json("kill", "--strays", "--yes")).survivors)).toEqual(shared.toSorted());
      expect(pidsOf((await json("kill", "--strays", String(shared[1]), "--yes")).endedProcesses)).toEqual([
        shared[1],
      ]);
      expect(shared.filter(isRunning)).toEqual([shared[0]]);
    },
  );

  test("is shared if another session's work runs below it, and does not keep its own awake", async ({
    box,
  }) => {
    const { json, type, newShell, daemonIn } = await siteOf(box);
    const [first, second] = [await newShell(), await newShell()];
    const daemon = await daemonIn(first, "runnerd", "tcp");
    box.program("task", `exec ${sleeper("task")}`);
    await type(
      second,
      clientCommand(box, "runnerd", '"env MOORAGE_RUN=$MOORAGE_RUN TMUX=$TMUX TMUX_PANE=$TMUX_PANE task"'),
    );
    const task = await box.pidFrom("task");
    await expect.poll(() => json("sleep", first)).toMatchObject({ ok: true, survivors: [{ pid: daemon }] });
    await json("kill", second, "--yes");
    expect([daemon, task].filter(isRunning)).toEqual([daemon, task]);
  });

  test.for(["(COMMAND &)", "nohup COMMAND >/dev/null 2>&1 &"])(
    "that still has the terminal, as %s, is a job and is not ended while it has a client",
    async (form, { box }) => {
      const { json, type, newShell } = await siteOf(box);
      const name = await newShell();
      const [command] = /(?<=setsid -f ).*(?= <)/.exec(daemonCommand(box, "berthd", "unix"));
      await type(name, form.replace("COMMAND", command));
      const pid = await box.pidFrom("berthd");
      box.spawn("sh", ["-c", `exec ${clientCommand(box, "berthd")}`]);
      await accepted(box, "berthd");
      expect((await json("sleep", name)).reason).toContain(`(pid ${pid})`);
      expect((await json("kill", name, "--yes")).survivors).toMatchObject([{ pid }]);
    },
  );

  test("is left as a stray, and said to be, where nothing shows whom it serves", async ({ box }) => {
    const { json, newShell, daemonIn } = await siteOf(box);
    const name = await newShell();
    const daemon = await daemonIn(name, "idled", "unix");
    const why = expect.stringMatching(/through its socket.*only when it is named/);
    expect((await json("kill", name, "--yes")).survivors).toMatchObject([{ pid: daemon, why }]);
    expect((await box.moorage("ls")).stdout).toContain("1 stray that may serve others");
    expect((await json("free", "1t", "--include-strays", "--dry-run")).steps).toEqual([]);
    expect((await json("kill", "--strays", "--yes")).survivors).toMatchObject([{ pid: daemon, why }]);
    expect((await json("kill", "--strays", name, "--yes")).endedProcesses).toMatchObject([{ pid: daemon }]);
  });
});

describeWith(["tmux"], "a job that was started in an editor", () => {
  const passOn = '"env MOORAGE_RUN=$MOORAGE_RUN TMUX=$TMUX TMUX_PANE=$TMUX_PANE in-editor"';

  test.for(["still open", "closed"])(
    "outlives the terminal that called a running editor, with its own %s",
    async (state, { box }) => {
      await box.run("sh", ["-c", daemonCommand(box, "quill", "unix")]);
      await box.pidFrom("quill");
      const { name } = await box.json("new");
      const job = `nohup ${sleeper("job")} >/dev/null 2>&1 &`;
      box.program("its-terminal", `${job}\n${state === "closed" ? "" : "wait"}`);
      box.program("in-editor", "setsid its-terminal; exec sleep 600");
      await box.type(name, clientCommand(box, "quill", passOn));
      const pid = await box.pidFrom("job");
      const [own] = await escapeFrom(box, name, ["nohup"]);
      await box.json("kill", name, "--yes");
      await box.json("kill", "--strays", "--yes");
      expect([pid, own].filter(isRunning)).toEqual([pid]);
    },
  );

  test("outlives the terminal that started the editor, whatever that is called", async ({ box }) => {
    const { name } = await box.json("new");
    box.program("its-terminal", `(nohup ${sleeper("job")} >/dev/null 2>&1 &); exec sleep 600`);
    box.program("quill", "sleep 600 | script -qc its-terminal /dev/null");
    await box.type(name, "setsid -f quill </dev/null >/dev/null 2>&1");
    const pid = await box.pidFrom("job");
    const { survivors } = await box.json("kill", name, "--yes");
    expect(survivors).toContainEqual(
      expect.objectContaining({ pid, why: expect.stringContaining("terminals of its own") }),
    );
    expect(isRunning(pid)).toBe(true);
  });
});

describeWith(["tmux"], "all strays", () => {
  test("are this profile's, and the others go only when they are named", async ({ box }) => {
    const other = { env: { MOORAGE_HOME: `${box.root}/other` } };
    const start = async (options = {}) =>
      (await box.run("sh", ["-c", `node ${MOORAGE} new`], options)).stdout.trim();
    const [ours, anothers] = [await start(), await start(other)];
    for (const name of ["nt-theirs", "keeps-the-server"]) await box.orphan(name);
    await box.json("ls");
    await box.orphan("mywork");
    const pids = [];
    for (const name of [ours, anothers, "nt-theirs", "mywork"]) {
      pids.push(...(await escapeFrom(box, name, ["nohup"])));
      await box.tmux("node-terminal", "kill-session", "-t", `=${name}`);
    }
    const [own, ...theirs] = pids;
    const listed = async () => (await box.json("ls")).strays.map(({ pid, ours }) => [pid, ours]).sort();
    await expect.poll(listed).toEqual(pids.map((pid) => [pid, pid === own]).sort());
    expect((await box.moorage("ls")).stdout).toContain("3 strays of other programs or profiles");

    const receipt = await box.json("kill", "--strays", "--yes");
    expect([pidsOf(receipt.endedProcesses), pidsOf(receipt.survivors)]).toEqual([[own], theirs.toSorted()]);
    await box.json("free", "1t", "--include-strays", "--yes");
    expect(pids.filter(isRunning)).toEqual(theirs);
    expect((await box.json("kill", "--strays", "nt-none", "--yes")).reason).toContain("Nothing was ended");
    await box.json("kill", "--strays", "nt-theirs", "--yes");
    expect(pids.filter(isRunning)).toEqual([theirs[0], theirs[2]]);
  });

  test("and a session's members can be spared by pid, which must be one of them", async ({ box }) => {
    const { name } = await box.json("new");
    const [kept, keptLonger, ended] = await escapeFrom(box, name, ["setsid", "nohup", "env-i"]);
    expect((await box.json("kill", name, "--yes", "--spare", String(process.pid))).reason).toContain(
      `${process.pid} is not a process of`,
    );
    await box.type(name, `${sleeper("job")} &`);
    const job = await box.pidFrom("job");
    expect((await box.json("kill", name, "--yes", "--spare", String(job))).reason).toContain("hung up on");
    const receipt = await box.json(
      "kill",
      name,
      "--yes",
      "--spare",
      String(kept),
      "--spare",
      ` ${keptLonger}`,
    );
    expect(pidsOf(receipt.survivors)).toEqual([kept, keptLonger].sort());
    expect([kept, keptLonger, ended].filter(isRunning)).toEqual([kept, keptLonger]);
    await box.json("kill", "--strays", "--yes", "--spare", String(keptLonger));
    expect([kept, keptLonger].filter(isRunning)).toEqual([keptLonger]);
  });
});
