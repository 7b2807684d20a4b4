import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect } from "vitest";
import { connect } from "../support/client.ts";
import { isRunning, MB, ROOT, type Sandbox, until } from "../support/sandbox.ts";
import { accepted, clientCommand, daemonCommand } from "../support/services.ts";
import { mayMount, smallDisk } from "../support/small-disk.ts";
import { REMOTE, type Remote, startSshd } from "../support/sshd.ts";
import { installStandIns } from "../support/stand-ins.ts";

export type Site = { machine: string; box: Sandbox; socket: string; foreignPid?: number };

/** What the soak knows of a node, from the system and not from Moorage. */
export type Known = {
  id: string;
  name: string;
  site: Site;
  /** Only `idle` may be put to sleep unasked. */
  kind: "idle" | "working" | "job" | "pinned" | "draft" | "building";
  conversation: string | null;
  /** Its pane's process, while it must be running. */
  pid: number | null;
  build?: number;
};

export const DRAFT = "half a thought";

/** Writes down every signal that can be caught. */
const WITNESS = `perl -e 'for $name (qw(HUP INT TERM USR1 CONT)) { $SIG{$name} = sub { open F, ">>signalled"; print F "$$ @_\\n"; close F } } open F, ">$ARGV[0]"; print F $$; close F; sleep 60 while 1'`;

/** Two machines, a supervisor, and the bystanders that it must never touch. */
export class World {
  sites: Site[];
  remote: Remote;
  disk: Awaited<ReturnType<typeof smallDisk>> | null = null;
  supervisor: ChildProcess;
  /** Of that supervisor, which may come before anybody waits for it. */
  exit: Promise<{ code: number | null; signal: string | null; said: string }>;
  window: Awaited<ReturnType<typeof connect>>;
  nodes: Known[] = [];
  readonly conversations = new Set<string>();
  readonly #bystanders: number[] = [];
  /** Daemons that were started in a node, and that a client outside it is connected to. */
  readonly #services: { site: Site; name: string }[] = [];
  #witnesses = 0;

  constructor(
    readonly box: Sandbox,
    /** A whole number below the limit. */
    readonly random: (limit: number) => number,
  ) {}

  pick<Item>(items: Item[]): Item | undefined {
    return items[this.random(items.length || 1)];
  }

  async begin(): Promise<void> {
    const { box } = this;
    this.remote = await startSshd(box);
    this.sites = [
      { machine: "local", box, socket: "node-terminal" },
      { machine: this.remote.machine, box: this.remote.far, socket: REMOTE },
    ];
    mkdirSync(box.profile);
    if (mayMount) {
      this.disk = await smallDisk(box, join(box.root, "disk"), 16 * MB);
      symlinkSync(join(box.root, "disk/moorage.db"), join(box.profile, "moorage.db"));
    }
    this.setGrace(1);
    for (const site of this.sites) {
      installStandIns(site.box);
      // One outside tmux, and one in the user's own tmux under a name like ours.
      this.#bystanders.push(await this.#witness(site, (command) => site.box.spawn("sh", ["-c", command])));
      this.#bystanders.push(
        await this.#witness(site, (command) => site.box.orphan("nt-mine", command, "default")),
      );
      await this.addForeign(site);
      // The strays of another program's session, and of a plain one on our socket.
      for (const name of ["nt-theirs", "mywork"]) {
        const start = (command) =>
          site.box.orphan(
            name,
            `setsid -f sh ${site.box.write(`${name}.sh`, command)} </dev/null >/dev/null 2>&1; sleep 600`,
            site.socket,
          );
        this.#bystanders.push(await this.#witness(site, start));
        await site.box.tmux(site.socket, "kill-session", "-t", `=${name}`);
      }
      site.box.write(
        "home/build",
        `exec perl -e 'open F, ">>built"; select undef, undef, undef, 0.3 while syswrite F, "a step\\n"'`,
      );
    }
    await this.startSupervisor();
    await this.window.call("machine.find", { destination: "far" });
  }

  /** Another program's session on our socket. */
  async addForeign(site: Site): Promise<void> {
    site.foreignPid = await this.#witness(site, (command) =>
      site.box.orphan(`nt-foreign-${this.#witnesses}`, command, site.socket),
    );
  }

  /** A daemon under a name of no meaning, which has a session's variables and has left its tree. */
  async addService(site: Site, session: string): Promise<void> {
    const { box, socket } = site;
    const name = `${this.pick(["keel", "bilge", "hawser"])}${this.#services.length}d`;
    await box.type(session, `run ${daemonCommand(box, name, "unix")}`, socket);
    this.#bystanders.push(await box.pidFrom(name));
    box.spawn("sh", ["-c", `exec ${clientCommand(box, name)}`]);
    await accepted(box, name);
    this.#services.push({ site, name });
  }

  /** Every service still takes a client, and every draft and build is where it was left. */
  async proveWhole(): Promise<void> {
    for (const { site, name } of this.#services) {
      await site.box.run("sh", ["-c", clientCommand(site.box, name, "true")]);
      await accepted(site.box, name, 2);
    }
    for (const { site, name, kind, pid, build } of this.nodes) {
      if (pid && kind === "draft") expect(await site.box.screen(name, site.socket)).toContain(DRAFT);
      if (pid && kind === "building") expect(isRunning(build), "a build").toBe(true);
    }
    expect(this.#services.length, "services").toBeGreaterThan(1);
    await this.check();
  }

  get database(): string {
    return this.disk ? this.disk.outside("moorage.db") : join(this.box.profile, "moorage.db");
  }

  /** Memory is always short, so the grace alone holds the reaper back, and a budget would let only one agent start. */
  setGrace(graceHours: number): void {
    const reaper = { graceHours, minAvailableMb: 1e9, machines: ["far"] };
    this.box.write("profile/settings.json", JSON.stringify({ reaper, "budget.memory": "off" }));
  }

  async startSupervisor(): Promise<void> {
    const argv = [
      process.execPath,
      "--import",
      createRequire(import.meta.url).resolve("tsx"),
      join(ROOT, "test/soak/supervisor.ts"),
    ];
    const [program, ...args] = this.disk ? ["nsenter", ...this.disk.inside, ...argv] : argv;
    this.supervisor = this.box.spawn(program, args);
    const complaint = text(this.supervisor.stderr);
    this.exit = Promise.all([once(this.supervisor, "exit"), complaint]).then(([[code, signal], said]) => ({
      code,
      signal,
      said,
    }));
    const isReady = once(this.supervisor.stdout, "data").then(() => "ready");
    expect(await Promise.race([isReady, complaint])).toBe("ready");
    this.window = await connect(this.box);
  }

  async moveClock(ms: number): Promise<void> {
    this.supervisor.stdin.write(`${ms}\n`);
    await once(this.supervisor.stdout, "data");
  }

  /** Waits for work in hand to end, and takes up what an action may rightly have changed. */
  async settle(mayHaveChanged: Known[]): Promise<void> {
    const { window } = this;
    await window.call("machine.find", { destination: "far" });
    for (const { machine } of this.sites) await window.call("machine.status", { machine });
    await until(
      () => window.seen.workspace.nodes.every(({ state }) => state === "live" || state === "asleep"),
      40_000,
    );
    for (const node of mayHaveChanged) {
      node.pid = Number(await node.site.box.format(node.name, "#{pane_pid}", node.site.socket)) || null;
    }
  }

  /** What must hold after every step, and during every fault. */
  async check(exempt: Known[] = []): Promise<void> {
    const bystanders = [...this.#bystanders, ...this.sites.flatMap(({ foreignPid }) => foreignPid ?? [])];
    const states = (await this.box.run("ps", ["-o", "stat=", "-p", bystanders.join(",")])).stdout
      .trim()
      .split(/\s+/);
    expect(
      states.filter((state) => /^[RSD]/.test(state)),
      "bystanders that run",
    ).toHaveLength(bystanders.length);
    for (const { box } of this.sites) {
      const log = join(box.home, "signalled");
      const signalled = existsSync(log) ? readFileSync(log, "utf8").split("\n") : [];
      expect(
        signalled.filter((line) => bystanders.includes(Number.parseInt(line, 10))),
        "signals to bystanders",
      ).toEqual([]);
    }

    const kept = this.nodes.filter((node) => !exempt.includes(node));
    const living = kept.filter(({ pid }) => pid);
    expect(
      living.filter(({ pid }) => !isRunning(pid)).map(({ name }) => name),
      "spared sessions that ended",
    ).toEqual([]);

    await Promise.all(this.sites.map((site) => this.#checkSweep(site, living)));
    const { workspace, ended } = this.window.seen;
    expect(
      kept.filter(({ id }) => !this.window.node(id)).map(({ name }) => name),
      "nodes that were lost",
    ).toEqual([]);
    expect(
      living.filter(({ id }) => this.window.node(id).state === "asleep").map(({ name }) => name),
      "living nodes shown asleep",
    ).toEqual([]);
    const stored = [
      ...workspace.nodes.map(({ conversation }) => conversation?.id),
      ...ended.map(({ id }) => id),
    ];
    expect(
      [...this.conversations].filter((id) => !stored.includes(id)),
      "conversations that were lost",
    ).toEqual([]);
    for (const { id, conversation } of kept)
      if (conversation) expect(this.window.node(id).conversation?.id).toBe(conversation);
  }

  /** A sweep may fail, or say what it lacks. It may not leave out a living session in silence, or call it empty. */
  async #checkSweep(site: Site, living: Known[]): Promise<void> {
    const sweep = await this.window.client.call("machine.sweep", { machine: site.machine });
    if (!sweep.ok) return void expect(sweep.reason).toMatch(/\w{3}/);
    const names = living.filter((node) => node.site === site).map(({ name }) => name);
    const isComplete = !sweep.warnings.some((warning) => warning.includes("missing from this list"));
    if (isComplete) expect(sweep.sessions.map(({ name }) => name)).toEqual(expect.arrayContaining(names));
    else expect([sweep.strays, sweep.sessions.length > 0]).toEqual([null, true]);
    expect(
      sweep.sessions.filter(({ name, memoryBytes }) => names.includes(name) && memoryBytes === 0),
    ).toEqual([]);
    expect(sweep.memory?.totalBytes).not.toBe(0);
  }

  async #witness({ box }: Site, start: (command: string) => unknown): Promise<number> {
    const file = `witness-${++this.#witnesses}`;
    await start(`exec ${WITNESS} ${file}`);
    return box.pidFrom(file);
  }
}
