import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";
import type { Sandbox } from "../support/sandbox.ts";
import { onTerminal } from "../support/terminal.ts";

const logout = async (box: Sandbox) =>
  (await box.json("doctor")).checks.find(({ name }) => name === "logout");

async function newAtTerminal(box: Sandbox, answer: string): Promise<string> {
  const terminal = onTerminal(box, ["new"]);
  terminal.pty.onData((data) => data.includes("[y/N]") && terminal.pty.write(`${answer}\r`));
  expect(await terminal.exited).toBe(0);
  return terminal.output;
}

describeWith(["tmux"], "under WSL", () => {
  const asWsl = (box: Sandbox, script: string) => {
    box.env.WSL_DISTRO_NAME = "My Ubuntu";
    box.program("wsl.exe", script);
  };

  test.runIf(process.platform === "linux")(
    "a yes holds the distribution, and is not asked for again",
    async ({ box }) => {
      asWsl(box, 'echo "$1 $2 $3" >"$HOME/asked"; shift 3; exec "$@"');
      expect((await box.json("new")).warnings).toEqual([expect.stringContaining("doctor --mend")]);
      expect(await logout(box)).toMatchObject({ status: "warning" });
      expect(await newAtTerminal(box, " Y ")).toContain("WSL now stays up");
      expect(readFileSync(join(box.home, "asked"), "utf8")).toBe("-d My Ubuntu --exec\n");
      expect(await logout(box)).toMatchObject({ status: "ok" });
      expect(await newAtTerminal(box, "y")).not.toContain("[y/N]");
    },
  );

  test("a no is kept, and doctor still tells the truth", async ({ box }) => {
    asWsl(box, "exit 1");
    expect(await newAtTerminal(box, "")).toContain("Nothing was changed");
    expect(await newAtTerminal(box, "y")).not.toContain("[y/N]");
    expect(await logout(box)).toMatchObject({ status: "warning" });
    expect((await box.json("doctor", "--mend", "--yes")).reason).toContain("did not start");
  });
});
