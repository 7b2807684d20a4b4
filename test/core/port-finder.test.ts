import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { expect } from "vitest";
import { LocalMachine } from "../../src/core/machine/local.ts";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";

/** Listens when it is told to, or keeps the listener that it is handed, and answers with the port. */
const SERVER = `process.on("message", (_, handed) => {
  const tell = (server) => process.send(server.address().port);
  if (handed) tell(handed);
  else net.createServer().listen(0, "127.0.0.1", function () { tell(this); });
});`;

describeWith(["tmux"], "the ports of a process that had none at the last sweep", () => {
  test("include one that it has opened since, and one that it was handed", async ({ box }) => {
    const machine = new LocalMachine(box.env);
    const [heir, opener] = [0, 1].map(() =>
      spawn(process.execPath, ["-e", SERVER], { env: box.env, stdio: ["ignore", "ignore", "ignore", "ipc"] }),
    );
    box.onDispose(() => machine.dispose());
    const ours = createServer().listen(0, "127.0.0.1");
    await once(ours, "listening");
    const portsOf = async ({ pid }) => {
      const { table } = await machine.snapshot({ memory: "cheap", ports: true, knownPids: [pid] });
      return table.rows.find((row) => row.pid === pid).ports;
    };
    const { port: handed } = ours.address();
    expect(await portsOf(heir)).toEqual([]);
    expect(await portsOf(opener)).toEqual([]);

    heir.send("keep", ours);
    await once(heir, "message");
    ours.close();
    expect(await portsOf(heir)).toEqual([handed]);

    opener.send("listen");
    const [opened] = await once(opener, "message");
    expect(await portsOf(opener)).toEqual([opened]);
  });
});
