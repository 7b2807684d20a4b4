import { connect } from "../test/support/client.ts";
import type { Sandbox } from "../test/support/sandbox.ts";
import { installStandIns, ready, tell } from "../test/support/stand-ins.ts";
import { figure, median, target, timed } from "./measure.ts";

const LINES = 50_000;

/** Perl that prints the lines: eight words in eight colours each, or a colour of its own in every cell. */
const SCROLLBACKS = {
  coloured: `for $n (1 .. ${LINES}) { print map("\\e[3${"$"}{\\(($n + $_) % 8)}m" . substr($n * $_ * 7919 . "         ", 0, 9), 1 .. 8), "\\e[m\\n" }`,
  "true colour": `for $n (1 .. ${LINES}) { print map("\\e[38;2;" . join(";", $n % 256, $_ * 3, ($n * $_) % 256) . "m" . chr(97 + ($n + $_) % 26), 1 .. 80), "\\e[m\\n" }`,
};

/** Each has a helper, as an agent has its MCP servers, so that every sleep looks for work too. */
async function addAgents(box: Sandbox, window, count: number, scrollback: keyof typeof SCROLLBACKS) {
  const text = box.write("scrollback", (await box.run("perl", ["-e", SCROLLBACKS[scrollback]])).stdout);
  for (let index = 0; index < count; index++) {
    const { name } = (await window.newNode()).session;
    await box.type(name, `cat ${text}; claude`);
    const visible = {
      ...box,
      screen: async () =>
        (await box.tmux("node-terminal", "capture-pane", "-p", "-J", "-t", `=${name}:`)).stdout,
      tmux: box.tmux.bind(box),
    };
    await ready(visible, name);
    await tell(visible, name, ["helper", "hello", "done"]);
  }
}

/** Types a key every 50 ms until the work is done, and gives how long each took to come back. */
async function echoesDuring(view, work: Promise<unknown>): Promise<number[]> {
  const echoes: number[] = [];
  let isDone = false;
  void work.finally(() => {
    isDone = true;
  });
  while (!isDone) {
    echoes.push(await timed(() => view.echo("x")));
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  return echoes;
}

export default async function (box: Sandbox) {
  installStandIns(box);
  await box.start("daemon");
  const window = await connect(box);
  const { id } = await window.newNode({ command: ["sh", "-c", "stty -icanon; exec cat >/dev/null"] });
  let heard = () => {};
  const stream = window.client.attach(
    id,
    { cols: 80, rows: 24 },
    {
      output(data, parsed) {
        parsed();
        if (data.includes("x")) heard();
      },
      closed() {},
    },
  );
  await stream.attached;
  const echo = (key: string) =>
    new Promise<void>((resolve) => {
      heard = resolve;
      stream.write(key);
    });
  await echo("x");

  for (const [count, scrollback] of [
    [24, "coloured"],
    [200, "coloured"],
    [1, "true colour"],
  ] as const) {
    await addAgents(box, window, count, scrollback);
    const began = performance.now();
    const freeing = box.json("free", "100G", "--yes");
    const echoes = await echoesDuring({ echo }, freeing);
    const { ended = [] } = await freeing;
    const what = `${count} with ${LINES} ${scrollback} lines`;
    figure(`${what}: all of free`, (performance.now() - began) / 1000, "s");
    target(`${what}: left awake`, count - ended.length, 0, "");
    figure(`${what}: median of ${echoes.length} echoes`, median(echoes), "ms");
    target(`${what}: slowest echo`, Math.max(...echoes), 250, "ms");
  }
}
