// Gemini generateContent, streamed: Gemini CLI.
export const route = /:streamGenerateContent$/;

export function read({ contents, tools }) {
  const parts = contents.filter(({ role }) => role === "user").flatMap(({ parts }) => parts);
  return {
    inputs: parts.map(({ text, functionResponse }) => text ?? { result: functionResponse }),
    hasTools: tools?.length > 0,
  };
}

export async function* events({ chunks, command, background, write }) {
  const event = (part, finishReason) => ({
    candidates: [{ index: 0, content: { role: "model", parts: [part] }, finishReason }],
    usageMetadata: { promptTokenCount: 10, candidatesTokenCount: 10, totalTokenCount: 20 },
  });
  if (command) {
    const args = { command, description: "Mock command", is_background: background };
    yield event({ functionCall: { name: "run_shell_command", args } }, "STOP");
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
