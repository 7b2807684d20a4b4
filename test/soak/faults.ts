import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { expect } from "vitest";
import { openSqlite } from "../../src/core/store/sqlite.ts";
import { isRunning, signal, until } from "../support/sandbox.ts";
import type { Action } from "./actions.ts";
import type { Site, World } from "./world.ts";

/** Runs an action with something going wrong, checks meanwhile where it can, and then mends it. */
type Fault = (world: World, site: Site, action: Action) => ReturnType<Action["run"]>;

const NIGHT_MS = 9 * 3600_000;

const serverFact = async ({ box, socket }: Site, format: string) =>
  (await box.tmux(socket, "display-message", "-p", format)).stdout.trim();

/** At some moment within a typical action. */
async function meanwhile(world: World, action: Action, strike: () => unknown) {
  const reply = action.run();
  await delay(world.random(250));
  await strike();
  return reply;
}

async function during(world: World, action: Action, mend: () => unknown) {
  const reply = await action.run();
  await world.check(action.targets);
  await mend();
  return reply;
}

/** The backup may be 2 s behind, and a node that is newer than it comes back with another id and no pin. */
function isBackedUp({ box, nodes }: World): boolean {
  const backup = openSqlite(join(box.profile, "backups/layout.db"), { readonly: true });
  const pins = new Map(backup.prepare("SELECT id, pinned FROM nodes").raw().all());
  backup.close();
  return (
    pins.size === nodes.length && nodes.every(({ id, kind }) => pins.get(id) === Number(kind === "pinned"))
  );
}

/** The supervisor stops by itself, and whoever stands by takes over. */
const harmDatabase =
  (harm: (path: string) => void): Fault =>
  async (world, _site, action) => {
    await until(() => isBackedUp(world));
    const reply = await meanwhile(world, action, () => harm(world.database));
    await world.window.client.closed;
    world.supervisor.stdin.end();
    const { code, signal, said } = await world.exit;
    // One that reads the damaged file before it has noticed may die of that, which ends no session either.
    if (!said.includes("SqliteError")) expect([code, signal], said).toEqual([0, null]);
    await world.startSupervisor();
    await world.window.call("machine.find", { destination: "far" });
    return reply;
  };

export const FAULTS: Record<string, Fault> = {
  "no fault": (_world, _site, action) => action.run(),

  async "the supervisor killed"(world, _site, action) {
    const reply = await meanwhile(
      world,
      action,
      () => world.supervisor.kill("SIGKILL") && once(world.supervisor, "exit"),
    );
    await world.startSupervisor();
    return reply;
  },

  async "tmux stopped"(world, site, action) {
    const server = Number(await serverFact(site, "#{pid}"));
    signal(server, "SIGSTOP");
    return during(world, action, () => signal(server, "SIGCONT"));
  },

  async "tmux killed"(world, site, action) {
    const server = Number(await serverFact(site, "#{pid}"));
    const panes = world.nodes.filter((node) => node.site === site && node.pid);
    action.targets.push(...panes);
    signal(server, "SIGKILL");
    await until(() => !isRunning(server) && !panes.some(({ pid }) => isRunning(pid)));
    site.foreignPid = undefined;
    return during(world, action, () => world.addForeign(site));
  },

  async "the socket deleted"(world, site, action) {
    rmSync(await serverFact(site, "#{socket_path}"));
    return during(world, action, () => {});
  },

  "SSH cut": (world, _site, action) => meanwhile(world, action, () => world.remote.wire.cut()),

  async "SSH down"(world, _site, action) {
    const reply = await meanwhile(world, action, () => world.remote.wire.down());
    await world.check(action.targets);
    world.remote.wire.up();
    return reply;
  },

  async "the disk full"(world, _site, action) {
    world.disk.fill();
    return during(world, action, world.disk.makeRoom);
  },

  "the database deleted": harmDatabase(rmSync),

  "the database emptied": harmDatabase((path) => writeFileSync(path, "")),

  /** With an hour's grace, no pass that follows a night may take anything. */
  async "a night with the lid closed"(world, _site, action) {
    await world.moveClock(NIGHT_MS);
    for (const { machine } of world.sites) await world.window.client.call("reaper.run", { machine });
    await world.check();
    await world.moveClock(-NIGHT_MS);
    return action.run();
  },
};
