import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import PQueue from "p-queue";
import type { Sandbox } from "../../test/support/sandbox.ts";
import { cpuMs } from "../measure.ts";
import { answerOf, folderOf, type Member, promptOf, TURNS, timesHeard } from "./crew.ts";
import { metered } from "./meter.ts";

/** As with `xargs -P`. */
const COMMANDS_AT_ONCE = 2;

/** A script's fan-out through the command line, under a daemon that is killed at even steps of the work. */
export async function runBudgeted(
  box: Sandbox,
  folder: string,
  crew: Member[],
  budgetBytes: number,
  kills: number,
) {
  box.write(
    "profile/settings.json",
    JSON.stringify({ "budget.memory": `${Math.floor(budgetBytes / 1024)}K` }),
  );
  async function startDaemon() {
    const { child } = await box.start("daemon");
    child.stderr.pipe(process.stderr);
    return child;
  }
  let daemon = await startDaemon();
  let [killed, isDone, supervisorMs] = [0, false, 0];
  let restart: Promise<unknown> = Promise.resolve();

  async function killNowAndThen() {
    while (killed < kills && !isDone) {
      await delay(1000);
      const heard = timesHeard(box);
      const begun = crew.flatMap((member) => TURNS.filter((turn) => heard(member, turn))).length;
      if (begun < ((killed + 0.2) * crew.length * TURNS.length) / kills) continue;
      supervisorMs += cpuMs(daemon.pid);
      daemon.kill("SIGKILL");
      restart = once(daemon, "exit").then(async () => (daemon = await startDaemon()));
      await restart;
      killed++;
    }
  }

  async function moorage(...words: string[]) {
    await restart;
    const reply = await box.json(...words);
    if (!reply.ok) throw new Error(`moorage ${words[0]} failed. ${reply.reason}`);
    return reply;
  }
  const forEach = <Result>(work: (member: Member) => Promise<Result>) =>
    new PQueue({ concurrency: COMMANDS_AT_ONCE }).addAll(crew.map((member) => () => work(member)));

  async function fanOut() {
    const names = await forEach(
      async (member) =>
        (
          await moorage(
            "new",
            "--cwd",
            folderOf(folder, member),
            "--prompt",
            promptOf(member, 1),
            "--",
            member.kind,
          )
        ).name,
    );
    const replies: string[][] = [];
    for (const turn of TURNS) {
      if (turn > 1) await forEach((member) => moorage("send", names[member.number], promptOf(member, turn)));
      for (const { name, outcome, reason } of (await moorage("wait", ...names)).sessions)
        if (outcome !== "finished") console.log(`  ${name}: ${outcome}. ${reason}`);
      replies[turn] = await forEach(async (member) => (await moorage("read", names[member.number])).reply);
    }
    return { replies };
  }

  const killing = killNowAndThen();
  const { replies, ...run } = await metered(box, fanOut).finally(() => (isDone = true));
  await killing;
  const heard = timesHeard(box);
  const wrong = crew.flatMap((member) =>
    TURNS.filter(
      (turn) => replies[turn][member.number] !== answerOf(member, turn) || heard(member, turn) !== 1,
    ).map(
      (turn) =>
        `${member.kind} ${member.number}, turn ${turn}, heard ${heard(member, turn)} times: ${replies[turn][member.number]}`,
    ),
  );
  return { ...run, wrong, killed, supervisorMs: supervisorMs + cpuMs(daemon.pid) };
}
