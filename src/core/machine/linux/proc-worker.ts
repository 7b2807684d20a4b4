import { parentPort, workerData } from "node:worker_threads";
import { attempt } from "../../../protocol/reply.ts";
import { runProgram } from "../run-program.ts";
import { ProcReader } from "./proc-reader.ts";

const methods = Object.assign(new ProcReader(workerData), { runProgram });

export type WorkerMethods = typeof methods;
export type WorkerCall = { id: number; method: keyof WorkerMethods; args: unknown[] };

parentPort?.on("message", async ({ id, method, args }: WorkerCall) => {
  const reply = await attempt(async () => ({ value: await Reflect.apply(methods[method], methods, args) }));
  // As text, which the other thread takes in twice as fast as a structured clone.
  parentPort?.postMessage(JSON.stringify({ id, reply }));
});
