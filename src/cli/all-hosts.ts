import { type Command, Option } from "commander";
import type { Client } from "../protocol/client.ts";
import type { Reply } from "../protocol/reply.ts";
import { printLines, respond, wantsJson, warn } from "./output.ts";
import { withSupervisor } from "./supervisor.ts";

export const allHostsOption = () =>
  new Option("--all-hosts", "this machine and every project's").conflicts("host");

type Survey<Answer> = {
  ask(client: Client, machine: string): Promise<Reply<Answer>>;
  describe(answer: Answer, label: string): { lines: string[]; warnings: string[] };
  /** Follows the name of a machine that gave no answer. */
  failure: string;
};

/** Asks all machines side by side, and prints each as soon as it has answered. One that fails is no failure of the whole. */
export async function respondForAllHosts<Answer>(
  command: Command,
  { ask, describe, failure }: Survey<Answer>,
): Promise<void> {
  function print(reply: Reply<Answer>, label: string): void {
    const { lines, warnings } = reply.ok
      ? describe(reply, label)
      : { lines: [`${label}: ${failure} ${reply.reason}`], warnings: [] };
    warn(warnings);
    printLines([...lines, ""]);
  }
  const machines = await withSupervisor("read", async (call, client) => {
    const replies = (await call("machine.list", {})).machines.map(async ({ id, label }) => {
      const reply = await ask(client, id);
      if (!wantsJson(command)) print(reply, label);
      return { machine: label, ...reply };
    });
    return Promise.all(replies);
  });
  respond(command, { machines }, []);
}
