import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { loginEnvironment } from "../../src/main/login-environment.ts";
import { test } from "../support/fixture.ts";
import { type Sandbox, until } from "../support/sandbox.ts";

const USUAL = "/opt/homebrew/bin:/usr/local/bin:/opt/local/bin";

/** A login shell that answers once the file `go` exists. */
function fromTheDock(box: Sandbox) {
  box.write(
    "home/.bash_profile",
    "until [ -e ~/go ]; do sleep 0.02; done; export PATH=/mine:/usr/bin TMUX_TMPDIR=/sockets SECRET=1",
  );
  const source = { HOME: box.home, SHELL: "/bin/bash", PATH: "/usr/bin:/bin" };
  const file = join(box.root, "answer");
  return { source, file, start: (waitMs: number) => loginEnvironment(source, "darwin", file, waitMs) };
}

test("an app from the Dock takes the login shell's PATH and TMUX_TMPDIR, and no more", async ({ box }) => {
  const { source, start } = fromTheDock(box);
  box.write("home/go", "");
  expect(await start(15_000)).toEqual({
    ...source,
    PATH: `/mine:/usr/bin:${USUAL}`,
    TMUX_TMPDIR: "/sockets",
  });
});

test("a slow shell leaves Homebrew on the PATH, and its late answer serves the next start", async ({
  box,
}) => {
  const { source, file, start } = fromTheDock(box);
  expect(await start(0)).toEqual({ ...source, PATH: `/usr/bin:/bin:${USUAL}` });

  box.write("home/go", "");
  await until(() => existsSync(file));
  box.write("home/.bash_profile", "exit 1");
  expect(await start(0)).toMatchObject({ PATH: `/mine:/usr/bin:${USUAL}`, TMUX_TMPDIR: "/sockets" });
});
