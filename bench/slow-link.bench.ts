import { spawnSync } from "node:child_process";
import { setTimeout as delay } from "node:timers/promises";
import { openLocalPty } from "../src/core/machine/local-pty.ts";
import { supervise } from "../test/support/client.ts";
import type { Sandbox } from "../test/support/sandbox.ts";
import { addHost, newRemoteNode, REMOTE, startSshd } from "../test/support/sshd.ts";
import { figure, median, target, timed } from "./measure.ts";

const FLOOD = "seq -f 'line %.0f of a flood, which is as long as that of a log' 1 1e12";
/** A lone `$` is in escape sequences too. */
const PROMPT = "ready$";
const SIZE = { cols: 120, rows: 40 };
const WATCHED_MS = 40_000;
const PATIENCE_MS = 120_000;
const RELAY = `const s = require('net').connect({ port: +process.argv[1], host: '127.0.0.1', noDelay: true }); process.stdin.pipe(s).pipe(process.stdout)`;

type Terminal = { output: string; write(keys: string): unknown };

/** Real TCP through the kernel's shaper: what sshd sends gets 1 Mbit/s, and a queue of 200 ms as a modem has. */
function shape(enter: string[], port: number): void {
  const script = `ip link set lo mtu 1500 gso_max_segs 1
tc qdisc add dev lo root handle 1: htb default 2
tc class add dev lo parent 1: classid 1:1 htb rate 1mbit
tc qdisc add dev lo parent 1:1 bfifo limit 25000
tc filter add dev lo parent 1: protocol ip u32 match ip sport ${port} 0xffff flowid 1:1`;
  const { status, stderr } = spawnSync(enter[0], [...enter.slice(1), "sh", "-ec", script], {
    encoding: "utf8",
  });
  if (status !== 0) throw new Error(stderr);
}

/** From a key until its terminal shows that text. */
function answer(terminal: Terminal, key: string, text: string): Promise<number> {
  terminal.output = "";
  terminal.write(key);
  return timed(() => shown(terminal, text));
}

/** Of a key every quarter second, from the start of the flood. */
async function echoes(terminal: Terminal): Promise<number[]> {
  const times = [];
  for (const began = performance.now(); performance.now() - began < WATCHED_MS; await delay(250))
    times.push(await answer(terminal, "z", "z"));
  return times;
}

async function shown(terminal: Terminal, text: string): Promise<void> {
  for (const began = performance.now(); !terminal.output.includes(text); await delay(1))
    if (performance.now() - began > PATIENCE_MS) throw new Error(`${text} was never shown.`);
}

const interrupt = (terminal: Terminal) => answer(terminal, "\x03", PROMPT);

export default async function (box: Sandbox) {
  const remote = await startSshd(box, { isolated: true });
  const { far, namespace, port, key, trust } = remote;
  far.write("home/.bash_profile", `PS1='${PROMPT} '\n`);
  trust(port);
  addHost(
    box,
    "slow",
    port,
    key,
    `ProxyCommand ${namespace.enter.join(" ")} ${process.execPath} -e "${RELAY}" %p`,
  );
  shape(namespace.enter, port);
  const window = await supervise(box);
  const [nodes, views] = [[], []];
  while (nodes.length < 9) nodes.push(await newRemoteNode(window, { ...remote, alias: "slow" }));
  for (const { id } of nodes) views.push(await window.view(id, SIZE));

  async function plainSsh() {
    const terminal = { output: "", write: (keys: string) => pty.write(keys), kill: () => pty.kill() };
    const listener = { data: (data: string) => (terminal.output += data), exit() {} };
    const pty = openLocalPty(
      ["ssh", "-F", box.env.MOORAGE_SSH_CONFIG, "-t", "slow", "bash -l"],
      SIZE,
      listener,
      box.env,
    );
    await shown(terminal, PROMPT);
    return terminal;
  }
  const [quiet, loud] = [await plainSsh(), await plainSsh()];
  loud.write(`${FLOOD}\r`);
  const plain = { echoes: await echoes(quiet), interrupt: await interrupt(loud) };
  for (const terminal of [quiet, loud]) terminal.kill();

  const [logins, { machine }] = [remote.logins(), nodes[0].session];
  let drops = 0;
  window.client.subscribe(
    "machines",
    (all) => (drops += Number(all.find(({ id }) => id === machine).link === "reconnecting")),
  );
  for (const { session } of nodes.slice(1)) await far.type(session.name, FLOOD, REMOTE);
  const ours = await echoes(views[0]);
  const sweep = await timed(() => window.sweep(machine));
  const interrupted = await interrupt(views[1]);

  figure("plain ssh beside one flood at 1 Mbit/s: median echo", median(plain.echoes), "ms");
  target("a ninth terminal beside eight floods", median(ours) / median(plain.echoes), 2);
  figure("the slowest of its echoes, as the floods begin", Math.max(...ours), "ms");
  figure("plain ssh: Ctrl+C in its flood, until the prompt", plain.interrupt, "ms");
  target("the same in one of the eight", interrupted / plain.interrupt, 2);
  figure("a sweep meanwhile", sweep, "ms");
  target("links dropped", drops + remote.logins() - logins, 0, "");
}
