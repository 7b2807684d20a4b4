import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import PQueue from "p-queue";
import { supervise } from "../test/support/client.ts";
import { onPath } from "../test/support/on-path.ts";
import { makeRepository, writeFiles } from "../test/support/repository.ts";
import { type Sandbox, until } from "../test/support/sandbox.ts";
import { installStandIns } from "../test/support/stand-ins.ts";
import { type App, type Desk, openDesk, probe } from "./canvas/desk.ts";
import { figure, median, target } from "./measure.ts";

const AWAKE = 9;
const ROUNDS = 3;
const OPENINGS = 11;
/** Longer than the supervisor's slowest look at anything, but for its backups and saved screens. */
const QUIET_MS = 70_000;

const gitCalls = (profile: Sandbox) => readFileSync(join(profile.root, "git-calls"), "utf8").length;

/** A shell, and tasks that have each changed a file in a worktree and replied. All but a few sleep. */
async function fleetOf(desk: Desk, nodes: number): Promise<Sandbox> {
  const profile = await desk.profile(1);
  installStandIns(profile);
  profile.program("git", `printf . >>${profile.root}/git-calls; exec ${onPath("git")} "$@"`);
  const { folder } = makeRepository(profile);
  const { call, child, status, seen } = await supervise(profile);
  const place = { projectId: seen.workspace.projects[0].id, folder };
  const task = (index: number) => async () => {
    const prompt = `quickly mend part ${index} of the shop, and say what was wrong with it`;
    const made = await call("node.create", {
      place,
      agent: "claude",
      worktree: { branch: `task-${index}` },
      force: true,
    });
    writeFiles(made.folder, { "new.txt": "a line\n".repeat(index + 1) });
    await profile.json("send", made.name, prompt, "--wait");
    await until(() => status(made.name).changes?.files && status(made.name).gist, 60_000);
    if (index >= AWAKE) await call("session.sleep", { session: status(made.name).ref, force: true });
  };
  await new PQueue({ concurrency: 6 }).addAll(Array.from({ length: nodes - 1 }, (_, index) => task(index)));
  child.kill();
  await once(child, "exit");
  return profile;
}

async function measure(app: App) {
  await app.electron.evaluate(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows()[0].setContentSize(1280, 640),
  );
  await delay(5000);
  const openings: number[] = [];
  for (let count = 0; count < OPENINGS; count++) {
    if (count > 0) await app.page.getByRole("button", { name: "Inbox" }).click();
    await delay(700);
    openings.push(await probe(app, "openInbox"));
    await delay(700);
  }
  return { open: median(openings), frame: await probe(app, "scrollInbox", 40, 360) };
}

export default async function (box: Sandbox) {
  const desk = await openDesk(box);
  const profiles = [await fleetOf(desk, 10), await fleetOf(desk, 200)];
  const results = profiles.map((): Awaited<ReturnType<typeof measure>>[] => []);
  for (let round = 0; round < ROUNDS; round++)
    for (const [index, profile] of profiles.entries()) {
      const app = await desk.launch(profile);
      results[index].push(await measure(app));
      await app.electron.close();
    }
  for (const [key, what] of [
    ["open", "opening the inbox"],
    ["frame", "frame time scrolling it"],
  ] as const) {
    const [ten, many] = results.map((rounds) => median(rounds.map((result) => result[key])));
    figure(`${what} with 10 nodes`, ten, "ms");
    figure(`${what} with 200 nodes`, many, "ms");
    target(`${what}, 200 nodes against 10`, many / ten, 1.5);
  }

  const [, many] = profiles;
  const app = await desk.launch(many);
  await delay(10_000);
  const before = gitCalls(many);
  await probe(app, "openInbox");
  await probe(app, "scrollInbox", 40, 360);
  for (let row = 0; row < 20; row++) await app.page.keyboard.press("ArrowDown", { delay: 200 });
  await delay(QUIET_MS);
  const quiet = gitCalls(many);
  target("git commands while it is opened, scrolled, read and left for 70 s", quiet - before, 0, "");

  const { name } = (await many.json("status")).sessions.find(({ agent }) => agent);
  const beforeTurn = gitCalls(many);
  await many.json("send", name, "quickly once more", "--wait");
  await until(() => gitCalls(many) > beforeTurn);
  await delay(5000);
  figure("git commands for one turn", gitCalls(many) - beforeTurn);
  await app.electron.close();
}
