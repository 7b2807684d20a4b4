import { openProfile } from "../../src/core/store/profile.ts";
import { openSqlite } from "../../src/core/store/sqlite.ts";
import type { CoreOptions } from "../../src/core/supervisor/core.ts";
import { Supervisor } from "../../src/core/supervisor/supervisor.ts";
import { connectToSocket } from "../../src/core/supervisor/transports/unix-socket.ts";
import type { Channel } from "../../src/protocol/channel.ts";
import { Client } from "../../src/protocol/client.ts";
import { unwrap } from "../../src/protocol/reply.ts";
import type { Workspace } from "../../src/protocol/workspace.ts";
import { ManualClock } from "./manual-clock.ts";
import { type Sandbox, until } from "./sandbox.ts";

/** A window's view of the sandbox's running supervisor, without the window. */
export const connect = async (box: Sandbox) =>
  windowOver(await until(() => connectToSocket(openProfile(box.env).socket)), box);

/** `box` is where the supervisor at the channel's other end runs. */
export async function windowOver(channel: Channel, box: Sandbox) {
  const client = new Client(channel, "window");
  box.onDispose(() => client.close());
  unwrap(await client.ready);
  const seen = {
    workspace: null as unknown as Workspace,
    sessions: [],
    notices: [],
    ended: [],
    machines: [],
    prompts: [],
  };
  for (const topic of Object.keys(seen))
    client.subscribe(topic, (state) => Object.assign(seen, { [topic]: state }));
  await until(() => seen.workspace);

  const call = async (name, input = {}) => unwrap(await client.call(name, input));
  const node = (id: string) => seen.workspace.nodes.find((each) => each.id === id);
  const readable: string[] = [];
  function show(nodeId: string, isShown: boolean) {
    if (isShown) readable.push(nodeId);
    else readable.splice(readable.indexOf(nodeId), 1);
    return call("window.report", { focused: true, readable });
  }
  return {
    client,
    seen,
    call,
    node,
    status: (name: string) => seen.sessions.find((each) => each.name === name),
    link: (machine: string) => seen.machines.find(({ id }) => id === machine)?.link,
    sweep: (machine = "local") => call("machine.sweep", { machine }),
    /** A node in the home folder, once its shell has prompted. */
    async newNode(options: { command?: string[]; title?: string } = {}) {
      const { nodeId, name } = await call("node.create", {
        place: { machine: "local", folder: box.home },
        ...options,
      });
      if (!options.command) await until(async () => (await box.screen(name)).includes("$"));
      return node(nodeId);
    },
    async view(nodeId: string, size = { cols: 80, rows: 24 }) {
      const view = { output: "", closed: null, gaps: 0, acknowledging: true, owed: [] as (() => void)[] };
      const stream = client.attach(nodeId, size, {
        output(data, parsed) {
          view.output += data;
          if (view.acknowledging) parsed();
          else view.owed.push(parsed);
        },
        closed(why) {
          view.closed = why;
        },
        gap: () => view.gaps++,
      });
      unwrap(await stream.attached);
      await show(nodeId, true);
      await until(() => view.output);
      return Object.assign(view, stream, {
        detach() {
          stream.detach();
          // The window may be gone by then.
          show(nodeId, false).catch(() => {});
        },
      });
    },
  };
}

/** Starts a supervisor in a process of its own, and connects to it. */
export async function supervise(box: Sandbox) {
  const { child, link } = await box.serve();
  return { child, link, ...(await connect(box)) };
}

/** A supervisor in this process, whose time the test moves. */
export async function superviseHere(box: Sandbox, options: Partial<CoreOptions> = {}) {
  const clock = new ManualClock();
  const supervisor = await Supervisor.start({
    profile: openProfile(box.env),
    role: "resident",
    environment: box.env,
    clock,
    ...options,
  });
  box.onDispose(() => supervisor.stop());
  return { clock, core: supervisor.core, stop: () => supervisor.stop(), ...(await connect(box)) };
}

/** Rows of the profile's database, read from outside. */
export function query(box: Sandbox, sql: string) {
  const database = openSqlite(openProfile(box.env).database, { readonly: true });
  try {
    return database.prepare(sql).all();
  } finally {
    database.close();
  }
}

/** An agent that dies before this cannot be started again as it was. */
export const untilSealed = (box: Sandbox, name: string) =>
  until(() =>
    query(box, "SELECT name FROM nodes WHERE resumption -> 'secrets' NOT NULL").some(
      (row) => row.name === name,
    ),
  );
