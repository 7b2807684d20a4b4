import type { Sandbox } from "../test/support/sandbox.ts";
import { attachCycles } from "./canvas/cycles.ts";
import { openDesk } from "./canvas/desk.ts";
import { manyNodes } from "./canvas/many-nodes.ts";
import { besideTheFloor } from "./canvas/typing.ts";

export default async function (box: Sandbox) {
  const desk = await openDesk(box);
  for (const measure of [besideTheFloor, manyNodes, attachCycles]) {
    await measure(desk);
    await desk.clear();
  }
}
