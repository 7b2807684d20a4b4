import fc from "fast-check";
import { expect, test } from "vitest";
import {
  fitting,
  isInView,
  onScreen,
  opening,
  revealing,
} from "../../src/renderer/features/canvas/camera.ts";

const PILL_STRIP = 50;

const between = (min: number, max: number) => fc.integer({ min, max });
const frame = fc.record({
  x: between(-3000, 3000),
  y: between(-3000, 3000),
  width: between(100, 2000),
  height: between(100, 2000),
});
const size = fc.record({ width: between(600, 3000), height: between(500, 2000) });
const viewport = fc.record({
  x: between(-5000, 5000),
  y: between(-5000, 5000),
  zoom: between(5, 200).map((percent) => percent / 100),
});

function expectClear(shown: ReturnType<typeof onScreen>, window: { width: number; height: number }) {
  expect(Math.min(shown.x, shown.y)).toBeGreaterThanOrEqual(0);
  expect(shown.x + shown.width).toBeLessThanOrEqual(window.width);
  expect(shown.y + shown.height).toBeLessThanOrEqual(window.height - PILL_STRIP);
}

test("fit view shows every node whole and clear of the pill", () => {
  const property = fc.property(fc.array(frame, { minLength: 1 }), size, (frames, window) => {
    for (const one of frames) expectClear(onScreen(one, fitting(frames, window)), window);
  });
  fc.assert(property, { seed: 1 });
});

test("travel shows the node whole and clear of the pill, from anywhere", () => {
  const property = fc.property(frame, viewport, size, (target, from, window) =>
    expectClear(onScreen(target, revealing(target, from, window)), window),
  );
  fc.assert(property, { seed: 1 });
});

const WINDOW = { width: 1200, height: 800 };
const near = { x: 100, y: 100, width: 400, height: 300 };
const far = { ...near, x: 9000 };

test("travel to a node in plain view does not move the canvas", () => {
  expect(revealing(near, { x: 0, y: 0, zoom: 1 }, WINDOW)).toEqual({ x: 0, y: 0, zoom: 1 });
});

test("travel moves a node out from under the minimap", () => {
  const cornered = { ...near, x: 760, y: 420 };
  expect(revealing(cornered, { x: 0, y: 0, zoom: 1 }, WINDOW)).toEqual({ x: 0, y: -92, zoom: 1 });
});

test("a canvas too large to read opens on its first node", () => {
  const first = opening([near, far], WINDOW);
  expect([first.zoom, isInView(near, first, WINDOW), isInView(far, first, WINDOW)]).toEqual([1, true, false]);
});
