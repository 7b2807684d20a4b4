import { readdirSync } from "node:fs";
import { expect, vi } from "vitest";
import { LocalMachine } from "../../src/core/machine/local.ts";
import { superviseHere } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";
import { until } from "../support/sandbox.ts";

const SIZE = { cols: 80, rows: 24 };

describeWith(["tmux"], "attach clients", () => {
  test.skipIf(process.platform !== "linux")(
    "600 of them, 50 failing to spawn, leak no descriptor and are not tried again",
    { timeout: 180_000 },
    async ({ box }) => {
      const machine = new LocalMachine(box.env);
      const openPty = machine.openPty.bind(machine);
      let asked = 0;
      vi.spyOn(machine, "openPty").mockImplementation((argv, ...rest) =>
        openPty(++asked % 12 === 0 ? ["/no/such/tmux"] : argv, ...rest),
      );
      const { newNode, client, clock } = await superviseHere(box, { machine });
      const { id, session } = await newNode();
      const cycle = () =>
        new Promise<string>((resolve) => {
          const stream = client.attach(id, SIZE, {
            output(data) {
              if (!data.includes("$")) return;
              stream.detach();
              resolve("drawn");
            },
            closed: resolve,
          });
          void stream.attached.then(({ ok }) => ok || resolve("failed"));
        });
      const detached = () =>
        until(async () => (await box.format(session.name, "#{session_attached}")) === "0");
      const descriptors = () => readdirSync("/proc/self/fd").length;
      await cycle();
      await detached();
      await clock.advance(60_000);
      const before = descriptors();
      asked = 0;

      const outcomes: string[] = [];
      while (outcomes.length < 600) outcomes.push(...(await Promise.all([1, 2, 3, 4].map(cycle))));
      await detached();
      await clock.advance(60_000);
      expect([asked, outcomes.filter((outcome) => outcome === "failed").length]).toEqual([600, 50]);

      const deaf = { output() {}, closed() {} };
      for (let count = 0; count < 20; count++) {
        client.attach(id, SIZE, deaf).detach();
        expect(await client.attach("missing", SIZE, deaf).attached).toMatchObject({ ok: false });
      }
      await expect.poll(descriptors).toBeLessThanOrEqual(before);
    },
  );
});
