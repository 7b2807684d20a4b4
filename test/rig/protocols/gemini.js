// Gemini generateContent: Gemini CLI.
export const route = /:(streamG|g)enerateContent$/;
/** It asks for a summary without a stream. */
export const wholeRoute = /:generateContent$/;

export function read({ contents, tools }) {
  const parts = contents.filter(({ role }) => role === "user").flatMap(({ parts }) => parts);
  return {
    inputs: parts.map(({ text, functionResponse }) => text ?? { result: functionResponse }),
    hasTools: tools?.length > 0,
  };
}

export async function* events({ chunks, command, background, write, tool, input }, usage) {
  const { fresh, written, cached, said, reasoned } = usage;
  const event = (part, finishReason) => ({
    candidates: [{ index: 0, content: { role: "model", parts: [part] }, finishReason }],
    usageMetadata: {
      promptTokenCount: fresh + written + cached,
      cachedContentTokenCount: cached,
      candidatesTokenCount: said,
      thoughtsTokenCount: reasoned,
      totalTokenCount: fresh + written + cached + said + reasoned,
    },
  });
  if (command) {
    const args = { command, description: "Mock command", is_background: background };
    yield event({ functionCall: { name: "run_shell_command", args } }, "STOP");
  } else if (tool) {
    yield event({ functionCall: { name: tool, args: input } }, "STOP");
  } else if (write) {
    yield event(
      { functionCall: { name: "write_file", args: { file_path: write, content: "written\n" } } },
      "STOP",
    );
  } else {
    for await (const text of chunks) yield event({ text });
    yield event({ text: "" }, "STOP");
  }
}

export async function whole(reply, usage) {
  const { value } = await events(reply, usage).next();
  return { ...value, candidates: [{ ...value.candidates[0], finishReason: "STOP" }] };
}
