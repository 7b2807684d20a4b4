import type { z } from "zod";
import { type OperationName, operations } from "../../protocol/operations.ts";
import { attempt, type Reply } from "../../protocol/reply.ts";
import type { Core } from "./core.ts";
import type { Caller, Handler } from "./handler.ts";
import { handlers } from "./operations/index.ts";

export const describeIssues = ({ issues }: z.ZodError): string =>
  issues
    .map(({ path, message }) =>
      /^[a-z]/.test(message)
        ? `The ${path.join(".")} ${message}.`
        : `${path.join(".") || "The input"}: ${message}.`,
    )
    .join(" ");

/** Input and rights are checked here, once, so that a handler only does the work. */
export function dispatch(core: Core, caller: Caller, name: string, input: unknown): Promise<Reply> {
  return attempt(() => {
    if (!Object.hasOwn(operations, name))
      throw new Error(`This supervisor has no operation "${name}". It may be an older one.`);
    const operation = operations[name as OperationName];
    if (operation.right === "write" && core.role === "read-only") {
      throw new Error(
        "The supervisor holds this profile but does not answer, so nothing can be changed. Continue or end it, and try again.",
      );
    }
    const parsed = operation.input.safeParse(input);
    if (!parsed.success) throw new Error(describeIssues(parsed.error));
    return (handlers[name as OperationName] as Handler<OperationName>)(core, parsed.data, caller);
  });
}
