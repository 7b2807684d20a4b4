// A model server on loopback. A MOCK_* word in the prompt picks its reply: see README.md.
// Prints its port on stdout once it listens, and one line per request on stderr, which ends with the keys it carried.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import * as anthropic from "./protocols/anthropic.js";
import * as gemini from "./protocols/gemini.js";
import * as openai from "./protocols/openai.js";

const PROTOCOLS = [anthropic, openai, gemini];
const KEY_HEADERS = ["x-api-key", "authorization", "x-goog-api-key"];
const TOOL_RESULT = "tool result";
const WORD = /MOCK_(?:PLAIN|SLOW|SHELL|BACKGROUND|COUNT|WAKE_UP|SUBAGENT)/g;

async function* slowly() {
  for (let tick = 1; tick <= 30; tick++) {
    yield `tick ${tick}\n\n`;
    await delay(1000);
  }
  yield "mock-slow-done";
}

/**
 * `inputs` is the user's side of the conversation: texts, with null for each tool result.
 * Returns `{ chunks }` for a text reply, `{ command, background }` for a shell tool call, or `{ call }` for a tool of
 * Claude Code's.
 */
function replyTo({ inputs, hasTools }) {
  // Without tools it is a side request, such as for the conversation's title.
  if (!hasTools) return { chunks: ["Mock title"] };
  // The CLIs add user messages of their own, so only texts with a word count as turns.
  const steps = inputs.flatMap((text) => (text === null ? TOOL_RESULT : (text.match(WORD) ?? [])));
  switch (steps.at(-1)) {
    case TOOL_RESULT:
      return { chunks: ["mock-tool-done"] };
    case "MOCK_SLOW":
      return { chunks: slowly() };
    case "MOCK_SHELL":
      return { command: "touch mock-shell-ran", background: false };
    case "MOCK_BACKGROUND":
      return { command: "sleep 600", background: true };
    case "MOCK_WAKE_UP":
      return { call: { name: "CronCreate", input: { cron: "0 3 1 6 *", prompt: "Look again." } } };
    case "MOCK_SUBAGENT":
      return {
        call: {
          name: "Agent",
          input: { description: "Count", prompt: "MOCK_SLOW", run_in_background: true },
        },
      };
    case "MOCK_COUNT":
      return { chunks: [`mock-earlier-turns=${steps.filter((step) => step !== TOOL_RESULT).length - 1}.`] };
    default:
      return { chunks: ["mock-plain-done"] };
  }
}

async function handle(request, response) {
  const path = request.url.split("?")[0];
  const protocol = PROTOCOLS.find(({ route }) => route.test(path));
  if (request.method !== "POST" || !protocol) return response.writeHead(404).end();

  const body = await json(request);
  if (process.env.MOCK_DUMP) console.error(JSON.stringify(body));
  if (JSON.stringify(body.system ?? "").includes("MOCK_SYSTEM"))
    console.error("The system prompt has MOCK_SYSTEM.");
  const reply = replyTo(protocol.read(body));
  response.writeHead(200, { "content-type": "text/event-stream" });
  for await (const event of protocol.events(reply, body)) {
    if (response.destroyed) return;
    if (event.type) response.write(`event: ${event.type}\n`);
    response.write(`data: ${JSON.stringify(event)}\n\n`);
  }
  response.end();
}

const server = createServer(async (request, response) => {
  try {
    await handle(request, response);
  } catch (error) {
    console.error(error);
    if (!response.headersSent) response.writeHead(400);
    response.end();
  }
  const keys = KEY_HEADERS.flatMap((name) => request.headers[name] ?? []);
  console.error(request.method, request.url, response.statusCode, ...keys);
});
server.listen(Number(process.argv[2] ?? 0), "127.0.0.1", () => console.log(`${server.address().port}`));
