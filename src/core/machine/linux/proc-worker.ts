import { parentPort, workerData } from "node:worker_threads";
import { attempt } from "../../../protocol/reply.ts";
import { ProcReader } from "./proc-reader.ts";

export type WorkerCall = { id: number; method: keyof ProcReader; args: unknown[] };

const reader = new ProcReader(workerData);

parentPort?.on("message", async ({ id, method, args }: WorkerCall) => {
  const reply = await attempt(() => ({ value: Reflect.apply(reader[method], reader, args) }));
  parentPort?.postMessage({ id, reply });
});
