import { expect, test } from "vitest";
import { claude } from "../../src/core/agents/kinds/claude.ts";
import { linkByBirth } from "../../src/core/agents/outside/births.ts";
import { hostOf } from "../../src/core/agents/outside/hosts.ts";
import { recordedTurn } from "../../src/core/agents/outside/record.ts";
import { shellWithSequel } from "../../src/core/agents/outside/sequel.ts";

const AGENT_GROUP = 50;
const onTerminal = (...argv: string[]) => ({ pid: 9, name: argv[0], argv, frontGroupId: AGENT_GROUP });
const apart = (name: string, ...argv: string[]) => ({ pid: 8, name, argv, frontGroupId: null });
const CODE_HELPER =
  "/Applications/Visual Studio Code.app/Contents/Frameworks/Code Helper.app/Contents/MacOS/Code Helper";

test.for([
  [
    "iTerm2",
    false,
    [
      onTerminal("-zsh"),
      onTerminal("login", "-fp"),
      apart("iTermServer-3.5", "/Users/me/Library/Application Support/iTerm2/iTermServer-3.5.11", "socket"),
    ],
  ],
  [
    "Terminal",
    false,
    [
      onTerminal("-zsh"),
      onTerminal("login"),
      apart("Terminal", "/System/Applications/Utilities/Terminal.app/Contents/MacOS/Terminal"),
    ],
  ],
  ["VS Code", false, [onTerminal("/bin/zsh", "-il"), apart("Code Helper", CODE_HELPER, "--type=utility")]],
  [
    "VS Code",
    false,
    [
      onTerminal("/bin/bash", "--init-file", "x.sh"),
      apart("node", "/home/me/.vscode-server/bin/node", "main.js"),
    ],
  ],
  [
    "GNOME Terminal",
    false,
    [onTerminal("bash"), apart("gnome-terminal-", "/usr/libexec/gnome-terminal-server")],
  ],
  ["an SSH login", false, [onTerminal("-bash"), apart("sshd", "sshd: me@pts/3")]],
  ["kitty", false, [onTerminal("fish"), apart("kitty", "kitty")]],
  ["kitty", false, [apart("kitty", "kitty")]],
  ["driver", true, [apart("python3", "python3", "driver.py")]],
  ["Neovim", true, [apart("nvim", "nvim", "--embed")]],
])("an agent in %s is placed there", ([name, isDriver, ancestors]) => {
  expect(
    hostOf({
      kind: "agent",
      agent: claude,
      row: { ...onTerminal("claude"), groupId: AGENT_GROUP },
      ancestors,
    }),
  ).toMatchObject({
    name,
    isDriver,
  });
});

test.for([
  ["claude --model 'a; b'", false],
  ["cd wt && /usr/bin/claude 2>log; exec $SHELL -l", false],
  ["claude; exec bash", false],
  ["cd wt; claude; cd ..; rm -rf wt", true],
  ["claude\nrm -rf wt", true],
  ["claude && git push", true],
  ["while :; do claude; done", true],
  ["make watch & claude", true],
  ["my_function", true],
])("sh -c %j has more to do: %s", ([code, hasMore]) => {
  const tree = { agent: claude, row: onTerminal("claude"), ancestors: [onTerminal("sh", "-c", code)] };
  expect(shellWithSequel(tree)).toBe(hasMore ? "sh (pid 9)" : null);
});

const SECOND = 1000;
function link(born: Record<string, number>, peersAt: number[] = [], given?: string) {
  const candidates = Object.entries(born).map(([id, at]) => ({ id, startedAt: at * SECOND }));
  const peers = peersAt.map((at) => ({ folder: "/shop", startedAt: at * SECOND }));
  return linkByBirth(candidates, { process: { folder: "/shop", row: { startedAt: 0 } }, peers }, given);
}

test("a conversation is an agent's by its birth only if nothing else is possible", () => {
  expect(link({ own: 3 }).conversation).toBe("own");
  expect(link({ own: 3, theirs: 603 }, [600]).conversation).toBe("own");
  expect(link({ given: -9000 }, [], "given").conversation).toBe("given");

  expect(link({ own: 3, afterClear: 900 })).toEqual({ conversation: null, among: ["own", "afterClear"] });
  expect(link({ own: 3, resumed: -9000 }).conversation).toBeNull();
  expect(link({ either: 6 }, [4])).toEqual({ conversation: null, among: ["either"] });
  expect(link({ late: 300 }).conversation).toBeNull();
  expect(link({ given: -9000, afterClear: 900 }, [], "given").conversation).toBeNull();
});

test("a transcript tells the turn of the process that runs, and not of an earlier one", () => {
  const entries = [
    { kind: "prompt", text: "go", at: 10 },
    { kind: "call", id: "a", subject: "ls", at: 11 },
    { kind: "result", id: "a", isDenied: false, at: 12 },
    { kind: "end", at: 13 },
  ];
  expect([1, 2, 3, 4].map((count) => recordedTurn(entries.slice(0, count), 0).state)).toEqual([
    "open",
    "calling",
    "open",
    "over",
  ]);
  expect(recordedTurn(entries.slice(0, 2), 20)).toEqual({ state: "over", at: null });
});
