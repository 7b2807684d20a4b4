import { plural } from "../../../protocol/format.ts";
import { runScript } from "../../support/programs.ts";
import { given, type Report } from "../report.ts";
import { demand, type Scene } from "../scene.ts";
import { statesOf } from "../witness.ts";

async function startEscapes(scene: Scene, name: string): Promise<{ nodeId: string; pids: number[] }> {
  const nodeId = await scene.start(["/bin/sh", scene.path("escape"), name]);
  const pids: number[] = [];
  for (const file of [`job.${name}`, ...(scene.stage.setsid ? [`job.${name}.setsid`] : [])])
    pids.push(await scene.numberIn(file, "A job has not started"));
  return { nodeId, pids };
}

/** They have the command line and the folder of the jobs that are to be ended. */
async function startBystanders(scene: Scene): Promise<number[]> {
  const script = 'cd "$1" && (NAME=outside nohup /bin/sh "$1/job" >/dev/null 2>&1 &)';
  await runScript(scene.machine, script, [scene.stage.folder]);
  const { pids } = await startEscapes(scene, "neighbour");
  return [...pids, await scene.numberIn("job.outside", "A bystander has not started")];
}

async function end(scene: Scene): Promise<[string, number[]]> {
  const bystanders = await startBystanders(scene);
  const { nodeId, pids } = await startEscapes(scene, "doomed");
  const { ref } = await scene.status(nodeId);
  demand((await statesOf(scene.machine, pids)).size === pids.length, "A job ended before its session did.");

  const { endedProcesses } = await scene.call("session.end", { session: ref });
  const left = (await statesOf(scene.machine, pids)).size;
  demand(
    left === 0,
    `The session was ended, but ps still lists ${left} of its ${plural(pids.length, "escaped job")}.`,
  );
  const isOnReceipt = (pid: number) => endedProcesses.some((each) => each.pid === pid);
  demand(pids.every(isOnReceipt), "The receipt leaves out a job that was ended.");
  const ways = scene.stage.setsid ? "nohup and setsid" : "nohup";
  return [`What escaped by ${ways} ends with its session, though it ignores SIGTERM.`, bystanders];
}

async function spare(scene: Scene, bystanders: number[]): Promise<[string]> {
  const seen = await statesOf(scene.machine, bystanders);
  const harmed = bystanders.filter((pid) => seen.get(pid)?.stopped ?? true).length;
  demand(harmed === 0, `Ending a session took ${harmed} of ${bystanders.length} jobs that were not its own.`);
  return [`${bystanders.length} lookalikes, in another session and in none, still run.`];
}

export async function tryEnding(scene: Scene, report: Report): Promise<void> {
  const bystanders = await report.check("escaped job", () => end(scene));
  await report.check("bystander", () => spare(scene, given(bystanders, "escaped job")));
}
