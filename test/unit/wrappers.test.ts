import { expect, test } from "vitest";
import { claude } from "../../src/core/agents/kinds/claude.ts";
import { judgeWrappers } from "../../src/core/agents/wrappers.ts";

const words = (line: string) => (line ? line.split(" ") : []);

test.for([
  // Its ancestors, its own arguments, what a resume runs, and what that leaves out.
  [["firejail --private claude"], "", "firejail --private claude", null],
  [["op run -- claude hello"], "hello", "op run -- claude", null],
  [["sh /bin/mine --model opus"], "--model opus", "sh /bin/mine", null],
  [
    ["npm exec @anthropic-ai/claude-code@latest", "sh -c claude"],
    "",
    "npx @anthropic-ai/claude-code@latest",
    null,
  ],
  [["pnpm dlx @anthropic-ai/claude-code"], "", "pnpm dlx @anthropic-ai/claude-code", null],
  [["npm exec claude", "sh -c claude"], "", "", null],
  [["sh -c claude;true"], "", "", null],
  [["sh ./start-claude.sh"], "", "", "start-claude"],
  [["sh ./errand.sh hello"], "hello", "", "errand"],
  [["sh ./fenced.sh", "bwrap --unshare-net claude"], "", "bwrap --unshare-net claude", "fenced"],
  [["make claude"], "", "", "make"],
  [["npm run claude", "sh -c claude"], "", "", "npm"],
  [["npm exec tsx loop.ts"], "", "", "npm"],
  [["script -qc claude"], "", "", "script"],
  [["wrap --token=s3cr3t claude"], "", "wrap --token=s3cr3t claude", null],
] as const)("an agent below %j with %j is resumed by %j", ([lines, args, wrapper, startedBy]) => {
  const ancestors = lines.map(words).map((argv) => ({ name: argv[0], argv }));
  expect(judgeWrappers(ancestors, claude, words(args))).toEqual({
    wrapper: wrapper ? { words: words(wrapper), process: expect.anything() } : null,
    startedBy,
  });
});

test("a wrapper whose words were split at spaces is never run again", () => {
  const fence = { name: "fence", argv: words("fence --deny /My Files claude"), argvDoubt: "joined" } as const;
  expect(judgeWrappers([fence], claude, [])).toEqual({ wrapper: null, startedBy: "fence" });
});
