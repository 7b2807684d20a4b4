import { expect, test } from "vitest";
import { mentionsAt, targetOfUrl } from "../../src/renderer/parts/terminal/mentions.ts";

test.for([
  ["    at run (/srv/app/a.js:3:5)", "/srv/app/a.js", 3, 5],
  ["    at file:///srv/my%20app/a.js:3:5", "/srv/my app/a.js", 3, 5],
  ['  File "/srv/my app/a.py", line 12, in <module>', "/srv/my app/a.py", 12],
  ["src/a.ts(3,5): error TS2322", "src/a.ts", 3, 5],
  [" --> src/a.rs:10:9", "src/a.rs", 10, 9],
  ["src/a.c:7:return 0;", "src/a.c", 7],
  ["./a.sh: line 4: oops", "./a.sh", 4],
  ["● Update(app/(shop)/[id]/a.tsx)", "app/(shop)/[id]/a.tsx"],
  ["│ See `~/notes/a.md`. │", "~/notes/a.md"],
  ["I changed src/a.ts.", "src/a.ts"],
  ["+++ b/src/a.ts", "src/a.ts"],
  ["--config=conf/a.json", "conf/a.json"],
  ["cat my\\ dir/a.txt", "my dir/a.txt"],
  ["修改了：文档/a.md:2。", "文档/a.md", 2],
  ["-rf{line}a.txt:2", "-rf{line}a.txt", 2],
  ["src/a.ts#L8C2", "src/a.ts", 8, 2],
  ["src/a.ts:0:4", "src/a.ts"],
] as const)("%s is read as a path", ([text, path, line, column]) => {
  const found = mentionsAt(text, text.lastIndexOf("a.")).find((each) => each.path === path);
  expect([found?.path, found?.line, found?.column]).toEqual([path, line, column]);
});

test("a link reaches to the end of its column, and a plain word is a path only with a line", () => {
  expect(mentionsAt("in Makefile:12:3 there", 15)).toContainEqual({
    ...{ path: "Makefile", line: 12, column: 3 },
    ...{ start: 3, end: 16 },
  });
  expect(mentionsAt("run the test / suite.", 9).map(({ path }) => path)).toEqual([]);
});

test("a line of nothing but brackets and slashes gives only so many readings", () => {
  expect(mentionsAt("(a/".repeat(800), 1200).length).toBeLessThanOrEqual(150);
});

test("a file's address may name a host, and a broken one is nothing", () => {
  expect(targetOfUrl("file://localhost/a%23b.txt#7")).toEqual({ path: "/a#b.txt", line: 7 });
  expect(["file:///%zz", "file:///a%00", "file://", "mailto:a"].map(targetOfUrl)).toEqual(
    Array(4).fill(null),
  );
});
