import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type { TerminalStream } from "../../src/protocol/client.ts";
import { until } from "../support/sandbox.ts";
import { ready, tell } from "../support/stand-ins.ts";
import { onTerminalOf } from "../support/terminal.ts";
import { DRAFT, type Known, type Site, type World } from "./world.ts";

/** `targets` may change by it. `conclude` runs once the fault has passed, with whether the request succeeded. */
export type Action = {
  targets: Known[];
  run(): Promise<{ ok: boolean; reason?: string }>;
  conclude?(succeeded: boolean): unknown;
};

const KINDS = ["idle", "idle", "working", "job", "pinned", "draft", "building"] as const;
const ORDERS = { working: [], job: ["job", "done"], building: ["done", "build"] };
/** What an unforced sleep must refuse. */
const BUSY: Known["kind"][] = ["working", "job", "draft", "building"];

/** Through a client that the supervisor knows nothing of. */
async function leaveDraft({ site: { box, socket }, name }: Known): Promise<void> {
  // tmux counts whole seconds, and the prompt before it came within this one.
  const second = Math.floor(Date.now() / 1000);
  await until(() => Date.now() / 1000 >= second + 1);
  const terminal = onTerminalOf(box, "tmux", ["-L", socket, "attach", "-t", `=${name}`]);
  await until(() => terminal.output.includes("did done"));
  terminal.pty.write(DRAFT);
  await until(async () => (await box.screen(name, socket)).includes(DRAFT));
  terminal.pty.kill("SIGKILL");
  await terminal.exited;
}

/** Brings a stand-in that has just started or resumed into the state that its kind stands for. */
async function furnish(world: World, node: Known): Promise<void> {
  const { box, socket, machine } = node.site;
  const id = await ready(box, node.name, 1, socket);
  expect(id, "the conversation that a wake resumed").toBe(node.conversation ?? id);
  await tell(box, node.name, ["hello", ...(ORDERS[node.kind] ?? ["done"])], socket);
  if (node.kind === "idle") await world.addService(node.site, node.name);
  if (node.kind === "draft") await leaveDraft(node);
  if (node.kind === "building") {
    node.build = await box.pidFrom("building");
    rmSync(join(box.home, "building"));
  }
  if (node.kind === "pinned") await world.window.call("node.pin", { nodeId: node.id, pinned: true });
  await until(async () => {
    await world.window.call("machine.status", { machine });
    return world.window.node(node.id).conversation?.id === id;
  });
  node.conversation = id;
  world.conversations.add(id);
}

export function start(world: World, site: Site, kind: Known["kind"] = world.pick([...KINDS])): Action {
  return {
    targets: [],
    run: () =>
      world.window.client.call("node.create", {
        place: { machine: site.machine, folder: "~" },
        command: ["claude"],
      }),
    async conclude(succeeded) {
      const fresh = world.window.seen.workspace.nodes.filter(
        ({ id }) => !world.nodes.some((node) => node.id === id),
      );
      expect(fresh.length, "nodes from one start").toBeOneOf(succeeded ? [1] : [0, 1]);
      for (const { id, session, state } of fresh) {
        const node: Known = { id, name: session.name, site, kind, conversation: null, pid: null };
        // A start that was cut off before tmux had it leaves a node that holds nothing.
        if (state === "asleep") return world.window.call("session.end", { session });
        world.nodes.push(node);
        await furnish(world, node);
        await world.settle([node]);
      }
    },
  };
}

const nodesOn = (world: World, site: Site, live: boolean) =>
  world.nodes.filter((node) => node.site === site && Boolean(node.pid) === live);
const refOf = (world: World, { id }: Known) => world.window.node(id).session;

/** Each gives nothing if the machine has no node that it could act on. */
export const ACTIONS: Record<string, (world: World, site: Site) => Action | undefined> = {
  start: (world, site) => (world.nodes.length < 10 ? start(world, site) : undefined),

  kill(world, site) {
    const node = world.pick(world.nodes.filter((each) => each.site === site));
    return (
      node && {
        targets: [node],
        run: () => world.window.client.call("session.end", { session: refOf(world, node) }),
        conclude(succeeded) {
          if (succeeded || !world.window.node(node.id))
            expect(node.pid, "the session of a node that went").toBe(null);
          if (!world.window.node(node.id)) world.nodes = world.nodes.filter((each) => each !== node);
        },
      }
    );
  },

  sleep(world, site) {
    const node = world.pick(nodesOn(world, site, true));
    return (
      node && {
        targets: BUSY.includes(node.kind) ? [] : [node],
        run: () => world.window.client.call("session.sleep", { session: refOf(world, node) }),
        conclude: (succeeded) => succeeded && expect(node.pid).toBe(null),
      }
    );
  },

  wake(world, site) {
    const node = world.pick(nodesOn(world, site, false));
    return (
      node && {
        targets: [node],
        run: () => world.window.client.call("node.wake", { nodeId: node.id }),
        async conclude(succeeded) {
          if (succeeded) expect(node.pid).not.toBe(null);
          if (node.pid) await furnish(world, node);
        },
      }
    );
  },

  attach(world, site) {
    const node = world.pick(nodesOn(world, site, true));
    let stream: TerminalStream;
    return (
      node && {
        targets: [],
        run() {
          stream = world.window.client.attach(
            node.id,
            { cols: 60 + world.random(40), rows: 30 },
            { output: (_data, parsed) => parsed(), closed() {} },
          );
          return stream.attached;
        },
        conclude: () => stream.detach(),
      }
    );
  },

  "all strays": (world, { machine }) => ({
    targets: [],
    async run() {
      const { client } = world.window;
      const sweep = await client.call("machine.sweep", { machine });
      if (!sweep.ok) return sweep;
      // More than the command line would ask for, so that it is the supervisor that must refuse.
      return client.call("process.end", {
        machine,
        kind: "strays",
        processes: [...(sweep.strays ?? []), ...sweep.services],
      });
    },
  }),

  reap(world, site) {
    return {
      // The grace is one setting, so a timed pass may come on the other machine too.
      targets: world.nodes.filter(({ kind }) => kind === "idle"),
      async run() {
        // The reaper spares the nodes of an open canvas for longer.
        for (const { id } of world.window.seen.workspace.projects)
          await world.window.client.call("project.update", { projectId: id, open: false });
        world.setGrace(1e-6);
        const reply = await world.window.client.call("reaper.run", { machine: site.machine });
        world.setGrace(1);
        return reply;
      },
    };
  },
};
