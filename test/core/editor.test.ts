import { expect } from "vitest";
import { fillIn, type Place } from "../../src/core/lifecycle/editor/arguments.ts";
import { chooseEditor } from "../../src/core/lifecycle/editor/editors.ts";
import { parseSettings } from "../../src/core/store/parse-settings.ts";
import { superviseHere } from "../support/client.ts";
import { installEditor } from "../support/editor.ts";
import { test } from "../support/fixture.ts";
import { onPath } from "../support/on-path.ts";
import { describeWith } from "../support/programs.ts";
import { isRunning, until } from "../support/sandbox.ts";
import { newRemoteNode, REMOTE, startSshd } from "../support/sshd.ts";

const FILE: Place = { path: "/a b/#{line}$&.ts", kind: "file", host: null, line: 3, column: 5 };
const FOLDER: Place = { path: "/a.b", kind: "folder", host: null };
const there = (place: Place) => ({ ...place, host: "me@localhost:2222" });
const REMOTE_FLAG = ["--remote", "ssh-remote+me@localhost:2222"];

test.for([
  [["code"], FILE, ["--goto", `${FILE.path}:3:5`]],
  [["code", "-n"], there(FILE), ["-n", ...REMOTE_FLAG, "--goto", `${FILE.path}:3:5`]],
  [["cursor"], there(FOLDER), [...REMOTE_FLAG, "/a.b/"]],
  [["zed"], { ...FILE, column: undefined }, [`${FILE.path}:3`]],
  [["zed"], there(FILE), ["ssh://me@localhost:2222/a%20b/%23%7Bline%7D%24%26.ts:3:5"]],
  [["code", "-r", "-g", "{path}:{line}"], there(FILE), ["-r", ...REMOTE_FLAG, "--goto", `${FILE.path}:3:5`]],
  [
    ["term", "ssh", "{host}", "vi", "{path}"],
    there(FILE),
    ["ssh", "me@localhost:2222", "vi", `'${FILE.path}'`],
  ],
  [["mine"], FILE, [FILE.path]],
  [["mine", "+{line}", "{path}:{line}:{column}"], FOLDER, ["+1", "/a.b"]],
  [["mine", "-w", "--on={host}", "{host}", "/ssh:{host}:{path}"], FILE, ["-w", "", FILE.path]],
  [["mine", "/ssh:{host}:{path}"], there(FOLDER), ["/ssh:me@localhost:2222:/a.b"]],
] as [string[], Place, string[]][])("the setting %j opens %j", ([setting, place, expected], { box }) => {
  box.program(setting[0], "");
  expect(fillIn(chooseEditor(setting, place, box.env), place)).toEqual(expected);
});

test("an editor is found in its bundle, and the daemon of ZFS is none", ({ box, skip }) => {
  skip(
    process.platform !== "linux" || Boolean(onPath("code", "codium", "cursor", "zed")),
    "an editor is installed",
  );
  const choose = () => chooseEditor(null, FILE, { HOME: box.home, PATH: `${box.root}/sbin` });
  installEditor(box, "sbin/zed");
  expect(choose).toThrow("No editor was found.");
  installEditor(box, "home/Applications/Zed.app/Contents/MacOS/cli");
  expect(choose().label).toBe("Zed");
  installEditor(box, "home/.local/bin/cursor");
  expect(choose().label).toBe("Cursor");
});

test("the setting is a list or a line, and never one that would run the file", () => {
  const read = (editor: unknown) => parseSettings(JSON.stringify({ editor }), {});
  expect(read(`'/my apps/ed' --at="{line} x" {path}`).values.editor).toEqual([
    "/my apps/ed",
    "--at={line} x",
    "{path}",
  ]);
  for (const fine of ["open -a TextEdit", ["sh", "-c", 'ed +{line} "$0"', "{path}"]])
    expect(read(fine).warnings).toEqual([]);
  for (const bad of [
    [],
    "ed 'a",
    "{path}",
    "/usr/bin/xdg-open {path}",
    "env xdg-open",
    "tmux new-window 'vi {path}'",
    "code -g {file}:{line}",
    "open",
    "sh",
    "bash -lc 'ed {path}'",
    3,
  ])
    expect(read(bad), String(bad)).toMatchObject({
      values: { editor: null },
      warnings: [expect.any(String)],
    });
});

describeWith(["tmux", "sshd"], "the editor", () => {
  test("is given what exists on an SSH machine, from the pane's current folder", async ({ box }) => {
    const remote = await startSshd(box);
    const { far, machine } = remote;
    const runs = installEditor(box);
    const window = await superviseHere(box);
    const { session } = await newRemoteNode(window, remote);
    const odd = far.write("home/sub/-n $(touch ran) '{line}'.sh", "#!/bin/sh\ntouch ~/ran\n", 0o755);
    const top = far.write("home/top.txt", "");
    box.write("home/only-here.txt", "");
    await far.type(session.name, "cd sub && mkfifo pipe && echo moved-$?", REMOTE);
    await until(async () => (await far.screen(session.name, REMOTE)).includes("moved-0"));

    const paths = [
      odd.split("/").at(-1),
      "../top.txt",
      "~/top.txt",
      "~/sub/",
      "top.txt",
      "~/only-here.txt",
      "pipe",
      "*",
    ];
    const file = (path: string) => ({ path, kind: "file" });
    expect((await window.call("editor.findPaths", { session, paths })).found).toEqual([
      ...[file(odd), file(top), file(top), { path: `${far.home}/sub`, kind: "folder" }],
      ...Array(4).fill(null),
    ]);
    expect(await window.call("editor.open", { machine, path: odd, line: 2 })).toMatchObject({
      editor: "VS Code",
    });
    expect(runs()).toEqual([["--remote", "ssh-remote+far", "--goto", `${odd}:2`]]);
    expect((await far.run("find", [".", "-name", "ran"])).stdout).toBe("");

    await window.call("profile.setSetting", { name: "editor", value: "true {path}" });
    await expect(window.call("editor.open", { machine, path: top })).rejects.toThrow("has no {host}");
    await far.tmux(REMOTE, "split-window", "-h", "-t", `=${session.name}:`, "-c", far.home, "sleep 600");
    await window.sweep(machine);
    const foundAt = async (x: number) =>
      (await window.call("editor.findPaths", { session, paths: ["top.txt"], at: { x, y: 0 } })).found;
    expect([await foundAt(0), await foundAt(70)]).toEqual([[null], [file(top)]]);
    await window.call("machine.disconnect", { machine });
    await expect(window.call("editor.findPaths", { session, paths })).rejects.toThrow("is not connected");
  });

  test("says why it did not open, and one that stays open is left running", async ({ box }) => {
    const window = await superviseHere(box);
    const open = async (value: string, path = "~") => {
      await window.call("profile.setSetting", { name: "editor", value });
      return window.client.call("editor.open", { machine: "local", path });
    };
    box.program("broken", "echo 'cannot open display' >&2; exit 1");
    box.program("lasting", "echo $$ > ~/pid; exec sleep 600");
    expect((await open("broken")).reason).toMatch(/broken failed: cannot open display$/);
    box.program("vim", "");
    expect((await open("vim")).reason).toContain("needs a terminal");
    expect((await open("absent-editor")).reason).toContain("names absent-editor, which was not found");
    expect((await open("lasting", "--help")).reason).toContain("There is no file or folder --help");
    expect(await open("lasting")).toEqual({ ok: true, editor: "lasting" });
    window.stop();
    expect(isRunning(await box.pidFrom("pid"))).toBe(true);
  });
});
