import fc from "fast-check";
import { expect, test } from "vitest";
import { tidied } from "../../src/renderer/features/canvas/tidy.ts";

const place = fc.integer({ min: -3000, max: 3000 });
const extent = fc.integer({ min: 180, max: 2000 });
const frames = fc.array(fc.record({ x: place, y: place, width: extent, height: extent }), { minLength: 1 });

test("tidying keeps every node and its size, leaves none over another, and a second time moves nothing", () => {
  const property = fc.property(frames, (untidy) => {
    const tidy = tidied(untidy.map((frame, id) => ({ id, frame })));
    expect(new Set(tidy.map(({ id }) => id)).size).toBe(untidy.length);
    for (const { id, frame: a } of tidy) {
      expect(a).toMatchObject({ width: untidy[id].width, height: untidy[id].height });
      const overlapping = tidy.filter(
        ({ frame: b }) =>
          a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height,
      );
      expect(overlapping).toHaveLength(1);
    }
    expect(tidied(tidy)).toEqual(tidy);
  });
  fc.assert(property, { seed: 1 });
});
