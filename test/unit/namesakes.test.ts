import { expect, test } from "vitest";
import { namesOf } from "../../src/protocol/namesakes.ts";
import { project } from "../e2e/samples.ts";

const named = (...places: string[]) =>
  places.map((place, index) => {
    const [folder, machine = "local"] = place.split(" on ");
    return project({ id: `p${index}`, name: "app", folder, machine });
  });

test.for([
  [["/a/app"], ["app"]],
  [
    ["/u/work/app", "/u/play/app"],
    ["app (work)", "app (play)"],
  ],
  [
    ["/u/a/src/app", "/u/b/src/app", "/u/b/lib/app"],
    ["app (a/src)", "app (b/src)", "app (lib)"],
  ],
  [
    ["/u/one", "/u/two"],
    ["app (one)", "app (two)"],
  ],
  [
    ["/app", "/u/app"],
    ["app (/app)", "app (u)"],
  ],
  [
    ["/u/app", "/v/app on far"],
    ["app", "app (FAR)"],
  ],
  [
    ["/u/app", "/u/app"],
    ["app #1", "app #2"],
  ],
])("projects of one name in %j are called %j", ([places, wanted]) => {
  const { projects } = namesOf(named(...places), [], (machine) => machine.toUpperCase());
  expect([...projects.values()]).toEqual(wanted);
});

test("a node is numbered among its project's namesakes, and gets its project for those elsewhere", () => {
  const nodes = [
    ["p0", "api"],
    ["p0", "api"],
    ["p1", "api"],
    ["p1", "web"],
  ].map(([projectId, title], index) => ({ id: `n${index}`, projectId, title }));
  expect(Object.fromEntries(namesOf(named("/work/app", "/play/app"), nodes, String).nodes)).toEqual({
    n0: { short: "api #1", full: "api #1 in app (work)" },
    n1: { short: "api #2", full: "api #2 in app (work)" },
    n2: { short: "api", full: "api in app (play)" },
    n3: { short: "web", full: "web" },
  });
});
