import { parentPort, workerData } from "node:worker_threads";
import { attempt } from "../../protocol/reply.ts";
import type { AgentStore } from "../store/search/catalogue.ts";
import { Indexer, type Look } from "./indexer.ts";
import { QUESTIONS, type Question } from "./questions.ts";

export type WorkerSetting = { path: string; watches: boolean };

/** With `first`, the stores are looked at before it is answered. */
export type Request = {
  question: Question;
  input: object;
  first: { stores: AgentStore[]; look: Look } | null;
  patienceMs: number;
};

const { path, watches }: WorkerSetting = workerData;
const indexer = new Indexer(path, watches);

parentPort?.on("message", async (message: (Request & { id: number }) | "close") => {
  if (message === "close") {
    indexer.close();
    parentPort?.close();
    return;
  }
  const { id, question, input, first, patienceMs } = message;
  const reply = await attempt(async () => {
    if (first) await indexer.lookAt(first.stores, first.look);
    return {
      value: await indexer.answer((queries) => QUESTIONS[question](queries, input as never), patienceMs),
    };
  });
  parentPort?.postMessage({ id, reply });
});
