import { expect } from "vitest";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";
import commands from "./command-line.json";
import protocol from "./protocol.json";
import { commandShapes, protocolShapes } from "./shapes.ts";

type Shapes = Record<string, string[]>;

/** Programs depend on every line of a pin. Lines may be added to one, and none may go. */
const missing = (pinned: Shapes, now: Shapes): string[] =>
  Object.entries(pinned).flatMap(([name, lines]) =>
    now[name] ? lines.filter((line) => !now[name].includes(line)).map((line) => `${name}: ${line}`) : name,
  );

describeWith(["tmux"], "the command line's JSON", () => {
  test("still has every field that was released, with its type", { timeout: 120_000 }, async ({ box }) => {
    expect(missing(commands, await commandShapes(box))).toEqual([]);
  });
});

test("the protocol still has every operation, topic and field that was released, and demands no new input", () => {
  const now = protocolShapes();
  expect(missing(protocol, now)).toEqual([]);
  const required = (shapes: Shapes, name: string) =>
    new Set(shapes[name].flatMap((line) => (/^[^:]*\?/.test(line) ? [] : line.split(":")[0])));
  for (const name of Object.keys(protocol).filter((each) => each.endsWith(" input")))
    expect(required(now, name), name).toEqual(required(protocol, name));
});
