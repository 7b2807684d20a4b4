import { execFile } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, symlinkSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { newSandbox } from "../e2e/app.ts";
import { enter, eventually, linesOf, nodes } from "../e2e/screen.ts";
import { isRunning, ROOT, type Sandbox } from "../support/sandbox.ts";
import { describeIn, openInChromium, startDisplay } from "../support/windows.ts";

if (!process.env.MOORAGE_TEST_NODES) throw new Error('Use "npm run test:install".');
const NODES = process.env.MOORAGE_TEST_NODES.split(delimiter);

const NOT_SOURCE = ["node_modules", "out", "dist", ".git"];

/** Runs a step of an install with the developer's own registry and cache, which `npm run` names in variables. */
async function step(node: string, folder: string, program: string, ...args: string[]): Promise<string> {
  const prefix = join(node, "../..");
  const env = {
    ...process.env,
    PATH: dirname(node) + delimiter + process.env.PATH,
    ...(existsSync(join(prefix, "include/node")) && { npm_config_nodedir: prefix }),
    // Unoptimised, SQLite compiles several times faster.
    CFLAGS: "-O0",
    CXXFLAGS: "-O0",
  };
  return (await promisify(execFile)(program, args, { cwd: folder, env })).stdout.trim();
}

/** A copy of the working tree as a fresh clone has it: nothing installed and nothing built. */
function copySource(box: Sandbox): string {
  const source = join(box.root, "source");
  cpSync(ROOT, source, {
    recursive: true,
    filter: (path) => path === ROOT || !NOT_SOURCE.includes(basename(path)),
  });
  return source;
}

async function packAndInstall(
  box: Sandbox,
  node: string,
  folder: string,
  ...origin: string[]
): Promise<string> {
  const tarball = await step(node, folder, "npm", "pack", "--silent", ...origin);
  const prefix = join(box.root, "global prefix");
  await step(node, box.root, "npm", "install", "--global", "--prefix", prefix, join(folder, tarball));
  return join(prefix, "bin/moorage");
}

/** Each installs Moorage, and returns the path of its command. */
const INSTALLS = {
  async "a tarball"(box: Sandbox, node: string) {
    const source = copySource(box);
    symlinkSync(join(ROOT, "node_modules"), join(source, "node_modules"));
    return packAndInstall(box, node, source);
  },
  async "a git URL"(box: Sandbox, node: string) {
    const source = copySource(box);
    const git = (...args: string[]) =>
      step(node, source, "git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", ...args);
    await git("init");
    await git("add", ".");
    await git("commit", "-m", "Moorage");
    const url = `git+file://${source}`;
    const refused = ["install", "--global", "--prefix", join(box.root, "unused"), url];
    await expect(step(node, box.root, "npm", ...refused)).rejects.toThrow("Pack first");
    return packAndInstall(box, node, box.root, url);
  },
};

function commandLine(box: Sandbox, moorage: string) {
  return {
    json: async (...args: string[]) => JSON.parse((await box.run(moorage, ["--json", ...args])).stdout),
    /** Starts a command that runs until it is signalled, and waits for its first line. */
    async start(args: string[], env = {}) {
      const child = box.spawn(moorage, args, env);
      let stderr = "";
      child.stderr.on("data", (text) => {
        stderr += text;
      });
      const closed = once(child, "close");
      const line = await Promise.race([
        once(createInterface(child.stdout), "line").then(([text]) => text as string),
        closed.then(() => `It exited: ${stderr}`),
      ]);
      return {
        line,
        async stop() {
          child.kill("SIGTERM");
          return { status: (await closed)[0], stderr };
        },
      };
    },
  };
}

describeIn("chromium", "an installed moorage", () => {
  const cases = NODES.flatMap((node) => Object.keys(INSTALLS).map((origin) => ({ origin, node })));

  test.for(cases)("from $origin works with $node", async ({ origin, node }) => {
    const box = newSandbox();
    const moorage = await INSTALLS[origin](box, node);
    await box.run("rm", ["-r", join(box.root, "source")]);
    symlinkSync(node, join(box.root, "bin/node"));
    const { json, start } = commandLine(box, moorage);

    const { name } = await json("new", "--", "sh", "-c", `echo $$ > hog.pid; exec ${box.hog(50)}`);
    await eventually(() => box.screen(name)).toContain("holding");
    const [session] = (await json("ls")).sessions;
    expect(session).toMatchObject({ name, claim: "node" });
    expect(session.memoryBytes).toBeGreaterThan(50e6);
    expect(await json("kill", name, "--yes")).toMatchObject({ ok: true, survivors: [] });
    expect([await box.sessionNames(), isRunning(await box.pidFrom("hog.pid"))]).toEqual([[], false]);

    const daemon = await start(["daemon"]);
    expect(daemon.line).toContain("ready");
    const { name: shell } = await json("new");
    expect(await json("send", shell, "echo $((5 * 5))", "--force")).toMatchObject({ ok: true });
    await eventually(() => box.screen(shell)).toContain("\n25\n");
    expect((await daemon.stop()).status).toBe(0);

    const server = await start(["serve"]);
    expect(server.line).toContain("ready at http://");
    const terminal = nodes(await openInChromium(server.line.slice(server.line.indexOf("http://"))));
    await enter(terminal, "echo $((6 * 7))");
    await eventually(() => linesOf(terminal)).toContain("42");
    expect(await server.stop()).toEqual({ status: 0, stderr: "" });
    expect(await box.sessionNames()).toEqual([shell]);

    const bare = await start([], await startDisplay());
    expect(bare.line).toContain("ready at http://");
    expect((await bare.stop()).stderr).toMatch(/needs Electron: run "npm install electron@.*browser edition/);
  });
});
