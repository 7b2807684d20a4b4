import fc from "fast-check";
import { expect } from "vitest";
import { openProfile } from "../../../src/core/store/profile.ts";
import { Supervisor } from "../../../src/core/supervisor/supervisor.ts";
import { channelPair } from "../../../src/core/supervisor/transports/channels.ts";
import { operations } from "../../../src/protocol/operations.ts";
import { VERSION } from "../../../src/protocol/version.ts";
import { test } from "../../support/fixture.ts";
import { anyText, damaged, runs } from "./fuzz.ts";

const line = (message: object) => JSON.stringify(message);

test("whatever malformed message a client sends, it is refused in words, and the supervisor lives on", async ({
  box,
}) => {
  const supervisor = await Supervisor.start({
    profile: openProfile(box.env),
    role: "command",
    environment: box.env,
  });
  box.onDispose(() => supervisor.stop());
  const anyCall = fc.record({
    type: fc.constant("call"),
    id: fc.nat(),
    name: fc.oneof(fc.constantFrom(...Object.keys(operations)), anyText),
    // A key that no operation has. `test/core/fuzz.test.ts` sends what they take.
    input: fc.oneof(
      anyText,
      fc.dictionary(anyText, fc.jsonValue()).map((input) => ({ ...input, "?": 1 })),
    ),
  });
  const anyMessage = fc.oneof(
    anyCall.map(line),
    fc.json(),
    damaged(
      line({ type: "subscribe", topic: "notices" }),
      line({ type: "input", stream: 1, data: "ls" }),
      line({ type: "resize", stream: 1, cols: 80, rows: 24 }),
      line({ type: "ack", stream: 1, length: 9 }),
    ),
  );
  await fc.assert(
    fc.asyncProperty(anyMessage, async (text) => {
      const [near, far] = channelPair();
      supervisor.accept(far);
      const reasons: string[] = [];
      await new Promise<void>((resolve) => {
        near.listen({
          message(answer) {
            const { id, reply, reason } = JSON.parse(answer);
            if (reply || reason) reasons.push(reason ?? reply.reason);
            if (id === -1) near.close();
          },
          close: resolve,
        });
        near.send(
          line({ type: "hello", version: VERSION.protocol, release: VERSION.release, kind: "command" }),
        );
        near.send(text);
        near.send(line({ type: "call", id: -1, name: "none", input: {} }));
      });
      expect(reasons).not.toEqual([]);
      for (const reason of reasons)
        expect(reason).toMatch(/^(A message was|This supervisor has no|The input)|Unrecognized key/);
    }),
    runs(1000),
  );
});
