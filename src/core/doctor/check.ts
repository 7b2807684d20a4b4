import type { Check } from "../../protocol/operations/machines.ts";
import type { Reply } from "../../protocol/reply.ts";

export function checkOf<Value>(
  name: string,
  reply: Reply<Value>,
  detail: (value: Value) => string,
  remedy: string,
): Check {
  return reply.ok
    ? { name, status: "ok", detail: detail(reply), remedy: null }
    : { name, status: "broken", detail: reply.reason, remedy };
}
