// OpenAI Responses, streamed: Codex.
import { randomUUID } from "node:crypto";

export const route = /\/v1\/responses$/;

export function read({ input, tools }) {
  const inputs = input.flatMap((item) => {
    if (item.type === "function_call_output") return [{ result: item.output }];
    return item.role === "user" ? item.content.map(({ text }) => text ?? "") : [];
  });
  return { inputs, hasTools: tools?.length > 0 };
}

function shellCall({ command, background, isSandboxed, description = "Mock command" }) {
  // A command that outlives yield_time_ms becomes a background terminal.
  const input = {
    cmd: command,
    yield_time_ms: background ? 500 : 30_000,
    ...(command && !isSandboxed && { sandbox_permissions: "require_escalated", justification: description }),
  };
  return {
    type: "function_call",
    call_id: `call_${randomUUID()}`,
    name: "exec_command",
    arguments: JSON.stringify(input),
  };
}

export async function* events(reply, { fresh, written, cached, said, reasoned }) {
  const id = `resp_${randomUUID()}`;
  yield { type: "response.created", response: { id } };
  if (reply.command) {
    yield { type: "response.output_item.done", item: shellCall(reply) };
  } else if (reply.tool) {
    const { tool: name, namespace, input } = reply;
    const call = { call_id: `call_${randomUUID()}`, name, namespace, arguments: JSON.stringify(input) };
    yield { type: "response.output_item.done", item: { type: "function_call", ...call } };
  } else {
    const item = { type: "message", id: `msg_${randomUUID()}`, role: "assistant", content: [] };
    yield { type: "response.output_item.added", item };
    let text = "";
    for await (const delta of reply.chunks) {
      text += delta;
      yield { type: "response.output_text.delta", item_id: item.id, delta };
    }
    yield { type: "response.output_item.done", item: { ...item, content: [{ type: "output_text", text }] } };
  }
  const usage = {
    input_tokens: fresh + written + cached,
    input_tokens_details: { cached_tokens: cached },
    output_tokens: said + reasoned,
    output_tokens_details: { reasoning_tokens: reasoned },
    total_tokens: fresh + written + cached + said + reasoned,
  };
  yield { type: "response.completed", response: { id, usage } };
}
