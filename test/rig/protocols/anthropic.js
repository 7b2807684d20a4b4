// Anthropic Messages, streamed: Claude Code, OpenCode, Copilot CLI, Qwen Code and Pi.
import { randomUUID } from "node:crypto";

export const route = /\/v1\/messages$/;

export function read({ messages, tools, output_config }) {
  const blocks = messages
    .filter(({ role }) => role === "user")
    .flatMap(({ content }) => (typeof content === "string" ? [{ text: content }] : content));
  return {
    inputs: blocks.map(({ text, content }) => text ?? { result: content }),
    hasTools: tools?.length > 0,
    wantsJsonTitle: Boolean(output_config?.format?.schema?.properties?.title),
  };
}

function shellCall({ command, background, description = "Mock command" }, tools) {
  if (tools.some(({ name }) => name === "Bash")) {
    return { name: "Bash", input: { command, description, run_in_background: background } };
  }
  if (tools.some(({ name }) => name === "run_shell_command")) {
    return { name: "run_shell_command", input: { command, description, is_background: background } };
  }
  // Copilot CLI's tool shares its name with the two below.
  if (tools.some(({ name, input_schema }) => name === "bash" && input_schema.properties.mode)) {
    return { name: "bash", input: { command, description, mode: background ? "async" : "sync" } };
  }
  // The tools of OpenCode and Pi have no background option.
  return {
    name: "bash",
    input: { command: background ? `${command} >/dev/null 2>&1 &` : command, description },
  };
}

function writeCall(path, tools) {
  const { name, input_schema } = tools.find(({ name }) => /^(write|write_file|create)$/i.test(name));
  const [pathField, textField] = [/path/i, /content|text/].map((pattern) =>
    Object.keys(input_schema.properties).find((field) => pattern.test(field)),
  );
  return { name, input: { [pathField]: path, [textField]: "written\n" } };
}

function callOf(reply, tools) {
  if (reply.command) return shellCall(reply, tools);
  if (reply.write) return writeCall(reply.write, tools);
  if (!reply.tool) return null;
  return {
    name: reply.tool,
    input: reply.input,
  };
}

export async function* events(reply, { fresh, written, cached, said, reasoned }, { model, tools }) {
  const usage = {
    input_tokens: fresh,
    cache_creation_input_tokens: written,
    cache_read_input_tokens: cached,
    output_tokens: said + reasoned,
  };
  const start = (content_block) => ({ type: "content_block_start", index: 0, content_block });
  const delta = (delta) => ({ type: "content_block_delta", index: 0, delta });

  const message = {
    id: `msg_${randomUUID()}`,
    type: "message",
    role: "assistant",
    model,
    content: [],
    usage: { ...usage, output_tokens: 1 },
  };
  yield { type: "message_start", message };
  const call = callOf(reply, tools);
  if (call) {
    const { name, input } = call;
    yield start({ type: "tool_use", id: `toolu_${randomUUID()}`, name, input: {} });
    yield delta({ type: "input_json_delta", partial_json: JSON.stringify(input) });
  } else {
    yield start({ type: "text", text: "" });
    for await (const text of reply.chunks) yield delta({ type: "text_delta", text });
  }
  yield { type: "content_block_stop", index: 0 };
  yield { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage };
  yield { type: "message_stop" };
}
