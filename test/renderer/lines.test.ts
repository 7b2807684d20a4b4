import { expect, test } from "vitest";
import { withDescendants } from "../../src/protocol/family.ts";
import { failure } from "../../src/protocol/reply.ts";
import type { Session, Stray } from "../../src/protocol/sessions.ts";
import { reportOnProcesses, reportOnSessions } from "../../src/renderer/actions/reports.ts";
import { linesOf } from "../../src/renderer/features/memory/list/lines.ts";
import { FIRST_VIEW, type View } from "../../src/renderer/features/memory/list/view.ts";
import { asTree } from "../../src/renderer/supervisor/process-tree.ts";
import { GB, member, outsider, session, stray } from "../e2e/samples.ts";

const shown = (sessions: Session[], strays: Stray[] | null, view: Partial<View> = {}) =>
  linesOf({ sessions, strays, services: [], outside: [] }, { ...FIRST_VIEW, ...view }, new Map()).map(
    (line) => {
      if (line.kind === "session") return line.session.title;
      if (line.kind === "process") return line.process.pid;
      return line.kind === "note" ? line.text : `${line.title}: ${line.note}`;
    },
  );

test("the longest idle comes first, and the unknown last", () => {
  const rows = [
    session("unknown"),
    session("fresh", { lastActiveAt: 9 }),
    session("old", { lastActiveAt: 1 }),
  ];
  expect(shown(rows, [], { sort: "idle" })).toEqual(["old", "fresh", "unknown"]);
});

test("the filter is plain words, found in titles, commands and ports", () => {
  const rows = [
    session("web", { processes: [member(5, { command: "Vite (dev)", ports: [5173] })] }),
    session("db"),
  ];
  expect(shown(rows, [stray(7)], { filter: "vite (dev :5173" })).toEqual(["web"]);
  expect(shown(rows, [], { filter: ".*" })).toEqual([]);
});

test("the button for all outside agents takes only those that are shown and can come in", () => {
  const outside = [outsider(1), outsider(2, { importable: false }), outsider(3, { where: "VS Code" })];
  const sweep = { sessions: [], strays: [], services: [], outside };
  const [heading, ...rows] = linesOf(sweep, { ...FIRST_VIEW, filter: "iterm" }, new Map());
  expect(heading).toMatchObject({ note: "2 agents", imports: [{ pid: 1 }] });
  expect(rows).toHaveLength(2);
});

test("projects are ordered by their totals", () => {
  const rows = [
    session("a", { project: null, memoryBytes: 3 }),
    session("b", { memoryBytes: 2 }),
    session("c", { memoryBytes: 2 }),
  ];
  expect(shown(rows, [], { grouping: "project" })).toEqual([
    "shop: 2 sessions",
    "b",
    "c",
    "No project: 1 session",
    "a",
  ]);
});

test("a program counts members and strays, and admits what it could not measure", () => {
  const rows = [
    session("a", { processes: [member(1, { memoryBytes: GB }), member(2, { memoryBytes: null })] }),
    session("b", { processes: null }),
  ];
  expect(shown(rows, [stray(3, { memoryBytes: GB })], { grouping: "program" })).toEqual([
    "The processes of 1 session could not be measured.",
    "job: 3 copies cost at least 2.0 GB",
  ]);
});

test("two lives of one name are two groups of strays", () => {
  expect(shown([], [stray(2), stray(3, { run: "later" })]).slice(1)).toEqual([
    "nt-gone #1: 1 stray",
    2,
    "nt-gone #2: 1 stray",
    3,
  ]);
});

test("a tree holds each process once, through cycles and reused pids", () => {
  const cycle = [member(2, { parentPid: 3, start: 0 }), member(3, { parentPid: 2, start: 0 })];
  const all = [...cycle, member(5, { parentPid: 9 }), member(9), member(10, { parentPid: 9 })];
  expect(asTree(all).map(({ process, depth }) => `${process.pid}@${depth}`)).toEqual([
    "5@0",
    "9@0",
    "10@1",
    "2@0",
    "3@1",
  ]);
  expect([...withDescendants(all, [member(9)])].map(({ pid }) => pid)).toEqual([9, 10]);
});

test("a receipt never calls ended what was not", () => {
  const empty = {
    ok: true as const,
    ended: [],
    endedProcesses: [],
    freedBytes: 0,
    survivors: [],
    warnings: [],
  };
  expect(reportOnProcesses("1 stray", empty).title).toBe("Nothing was ended.");
  expect(
    reportOnSessions("end", [
      { name: "a", reply: empty },
      { name: "b", reply: failure("No answer.") },
    ]),
  ).toMatchObject({
    tone: "failure",
    title: expect.stringContaining("Ended 1 of 2 sessions"),
    details: ["Could not end “b”. No answer."],
  });
});
