import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect } from "vitest";
import { SettingsFile } from "../../src/core/store/settings-file.ts";
import { test } from "../support/fixture.ts";

function edit(box, text: string, name, value) {
  const path = box.write("settings.json", text);
  const settings = new SettingsFile(path, {});
  const before = settings.values;
  settings.set(name, value);
  return { before, after: settings.read(), text: readFileSync(path, "utf8") };
}

const SIZE = "terminal.fontSize";

test.for([
  [
    "a nested key between comments",
    '{\n  "terminal": {\n    // above\n    "fontSize": 15, // beside\n    // below\n    "shell": "sh"\n  }\n}',
    undefined,
    '{\n  "terminal": {\n    // above\n    // beside\n    // below\n    "shell": "sh"\n  }\n}',
  ],
  [
    "the last key",
    '{\n  "theme": "dark", // its own\n  // above\n  "terminal.fontSize": 15\n  // below\n}',
    undefined,
    '{\n  "theme": "dark" // its own\n  // above\n  // below\n}',
  ],
  [
    "the only key, with a BOM, CRLF, a tab and a trailing comma",
    '\ufeff{\r\n\t/* above */\r\n\t"terminal.fontSize": /* within */ 15,\r\n}\r\n',
    undefined,
    "\ufeff{\r\n\t/* above */\r\n\t/* within */\r\n}\r\n",
  ],
  [
    "the first key of one line",
    '{ "terminal.fontSize": 15, "theme": "dark" }',
    undefined,
    '{ "theme": "dark" }',
  ],
  [
    "a new key behind a comment",
    '{\n    "terminal": {\n        "shell": "sh" // its own\n        // "scrollback": 9\n    }\n}',
    15,
    '{\n    "terminal": {\n        "shell": "sh", // its own\n        "fontSize": 15\n        // "scrollback": 9\n    }\n}',
  ],
  [
    "a new key in a file of comments",
    "// only",
    15,
    '// only\n{\n  "terminal": {\n    "fontSize": 15\n  }\n}\n',
  ],
  ["a value that changes", '{"terminal.fontSize":/*a*/9/*b*/}', 15, '{"terminal.fontSize":/*a*/15/*b*/}'],
])("only the setting changes: %s", ([, before, value, after], { box }) => {
  expect(edit(box, before, SIZE, value).text).toBe(after);
});

test("no edit loses a comment, or moves it from the key that it stands above or beside", ({ box }) => {
  const ENTRIES = [
    ['"theme"', ":", '"dark"'],
    ['"reaper.batch"', ":", "3"],
    ['"reaper.machines"', ":", "[", '"a//b"', ",", '"c,/*"', "]"],
  ];
  const NESTED = [
    ['"fontSize"', ":", "15"],
    ['"fontFamily"', ":", '"x"'],
  ];
  const object = (entries: string[][], trailing: boolean) => [
    "{",
    ...entries.flatMap((entry, index) => (trailing || index < entries.length - 1 ? [...entry, ","] : entry)),
    "}",
  ];
  const space = fc.constantFrom(
    "",
    " ",
    "\n",
    "\n\t",
    " // #,\n",
    "\n  // # }\n  ",
    ' /* #" */ ',
    "/* #\n */",
  );
  const file = fc
    .record({
      top: fc.shuffledSubarray([...ENTRIES, null]),
      nested: fc.shuffledSubarray(NESTED),
      trailing: fc.boolean(),
      spaces: fc.array(space, { minLength: 45, maxLength: 45 }),
      newline: fc.constantFrom("\n", "\r\n"),
      mark: fc.constantFrom("", "\ufeff"),
    })
    .map(({ top, nested, trailing, spaces, newline, mark }) => {
      const entries = top.map((entry) => entry ?? ['"terminal"', ":", ...object(nested, trailing)]);
      const spaced = [...object(entries, trailing), ""].map(
        (token, index) => spaces[index].replace("#", `#${index}#`) + token,
      );
      return mark + spaced.join("").replaceAll("\n", newline);
    });
  const change = fc.constantFrom<[string, unknown]>(
    ...[
      ["theme", "light"],
      ["reaper.batch", 5],
      ["reaper.machines", ["d"]],
      [SIZE, 20],
    ].flatMap(([name, value]) => [
      [name, value],
      [name, undefined],
    ]),
  );
  const defaults = new SettingsFile(`${box.root}/none`, {}).values;
  const keysAndComments = (text: string) => text.match(/#\d+#|"[a-z.]+"(?<!"(x|d|dark|light)")/gi) ?? [];

  fc.assert(
    fc.property(file, change, (text, [name, value]) => {
      const { before, after, text: changed } = edit(box, text, name, value);
      expect(after).toMatchObject({ broken: null, values: { ...before, [name]: value ?? defaults[name] } });
      const [old, now] = [keysAndComments(text), keysAndComments(changed)];
      const removed = value === undefined ? [`"${name}"`, `"${name.split(".").at(-1)}"`] : [];
      const kept = old.filter((word) => !removed.includes(word));
      expect(now.filter((word) => old.includes(word))).toEqual(kept);
      // A key that is new shares its line with no comment.
      for (const line of changed.split("\n").map(keysAndComments))
        if (line.some((word) => !old.includes(word))) expect(line.join()).not.toContain("#");
      expect(changed.startsWith("\ufeff")).toBe(text.startsWith("\ufeff"));
      if (text.includes("\r\n")) expect(changed).not.toMatch(/[^\r]\n/);
    }),
    { seed: 1, numRuns: 500 },
  );
});
