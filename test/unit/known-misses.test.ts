import { expect, test } from "vitest";
import { judge } from "../../bench/known-misses.ts";

const LS = "moorage ls with a daemon";

test.for([
  ["within its target", "ls", LS, 2, "met"],
  ["as far off as it was", "ls", LS, 2.8, "known miss"],
  ["further off than it was", "ls", LS, 4, "worse"],
  ["off a target that was met", "ls", `${LS}, at 2000 processes`, 2.1, "worse"],
  ["of the same name in another benchmark", "relay", LS, 2.1, "worse"],
  ["that is no number", "ls", LS, Number.NaN, "worse"],
] as const)("a result %s", ([, benchmark, measure, value, outcome]) => {
  expect(judge(benchmark, measure, value, 2).outcome).toBe(outcome);
});
