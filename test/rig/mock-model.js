// A model server on loopback. A MOCK_* word in the prompt picks its reply: see README.md.
// Prints its port on stdout once it listens, and one line per request on stderr, which ends with the keys it carried.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import * as anthropic from "./protocols/anthropic.js";
import * as gemini from "./protocols/gemini.js";
import * as openai from "./protocols/openai.js";

const PROTOCOLS = [anthropic, openai, gemini];
const KEY_HEADERS = ["x-api-key", "authorization", "x-goog-api-key"];
/** How every PNG begins, in base64. */
const PNG = /iVBORw0KGgo[\w+/=]+/g;
const WORD = /MOCK_(?:PLAIN|SLOW|BRIEF|SHELL|BACKGROUND|COUNT|RECALL|WAKE_UP|SUBAGENT|STEPS|ECHO|ERROR)/g;

async function* slowly(ticks) {
  for (let tick = 1; tick <= ticks; tick++) {
    yield `tick ${tick}\n\n`;
    await delay(1000);
  }
  yield "mock-slow-done";
}

/** Tool calls, one after another: `{ command, background }`, `{ write }` for a path, or `{ tool, input }`. */
const STEPS = {
  MOCK_SHELL: () => [{ command: "touch mock-shell-ran", background: false }],
  MOCK_BACKGROUND: () => [{ command: "sleep 600", background: true }],
  MOCK_WAKE_UP: () => [{ tool: "CronCreate", input: { cron: "0 3 1 6 *", prompt: "Look again." } }],
  MOCK_SUBAGENT: () => [
    { tool: "Agent", input: { description: "Count", prompt: "MOCK_SLOW", run_in_background: true } },
  ],
  MOCK_STEPS: (prompt) => JSON.parse(Buffer.from(/MOCK_STEPS (\w+)/.exec(prompt)[1], "hex")),
};

const SCRIPT = process.env.MOCK_SCRIPT ? JSON.parse(readFileSync(process.env.MOCK_SCRIPT, "utf8")) : [];

async function* unfinished(text) {
  yield text;
  await delay(600_000);
}

/** For a prompt that is in the script, and so needs no word. */
function scriptedReplyTo({ inputs, hasTools, wantsJsonTitle }) {
  const partOf = (input) => typeof input === "string" && SCRIPT.find(({ prompt }) => input.includes(prompt));
  const at = inputs.findLastIndex(partOf);
  if (at < 0) return null;
  const { title, steps = [], reply, isUnfinished } = partOf(inputs[at]);
  if (!hasTools) return { chunks: [wantsJsonTitle ? JSON.stringify({ title }) : title] };
  const done = inputs.slice(at + 1).filter((input) => typeof input !== "string").length;
  return steps[done] ?? { chunks: isUnfinished ? unfinished(reply) : [reply] };
}

const wordsIn = (input) => (typeof input === "string" && input.match(WORD)) || [];
const tagsIn = (input) => (typeof input === "string" && input.match(/(?<=MOCK_RECALL )\w+/g)) || [];

/** `inputs` is the user's side of the conversation: texts, and `{ result }` for each tool result. */
function replyTo({ inputs, hasTools, wantsJsonTitle }) {
  // Without tools it is a side request, such as for the conversation's title.
  if (!hasTools) return { chunks: [wantsJsonTitle ? '{"title":"Mock title"}' : "Mock title"] };
  // The CLIs add user messages of their own, so only texts with a word count as turns.
  const at = inputs.findLastIndex((input) => wordsIn(input).length > 0);
  const [prompt, word] = [inputs[at], wordsIn(inputs[at]).at(-1)];
  const results = inputs.slice(at + 1).filter((input) => typeof input !== "string");
  if (word && results.length === 0) console.error("heard", JSON.stringify(prompt));

  const step = STEPS[word]?.(prompt)[results.length];
  if (step) return step;
  if (word === "MOCK_STEPS")
    return { chunks: ["mock-tool-done ", JSON.stringify(results.at(-1).result ?? "")] };
  if (results.length > 0) return { chunks: ["mock-tool-done"] };
  if (word === "MOCK_ERROR") throw new Error("The mock model was asked to fail.");
  if (word === "MOCK_SLOW") return { chunks: slowly(30) };
  if (word === "MOCK_BRIEF") return { chunks: slowly(2) };
  if (word === "MOCK_ECHO") return { chunks: ["mock-echo ", /MOCK_ECHO *(.*)/.exec(prompt)[1]] };
  if (word === "MOCK_COUNT") return { chunks: [`mock-earlier-turns=${inputs.flatMap(wordsIn).length - 1}.`] };
  if (word === "MOCK_RECALL") return { chunks: [`mock-recall ${inputs.flatMap(tagsIn).join(" ")}.`] };
  return { chunks: ["mock-plain-done"] };
}

let requests = 0;

/** No two parts are alike, nor two requests in a row, so that a part that is dropped or counted twice shows in a sum. */
function nextUsage() {
  const step = requests++ % 7;
  return {
    fresh: 31 + step,
    written: 11 + step,
    cached: 101 + 3 * step,
    said: 19 + 2 * step,
    reasoned: 3 + step,
  };
}

async function handle(request, response) {
  const path = request.url.split("?")[0];
  const protocol = PROTOCOLS.find(({ route }) => route.test(path));
  if (request.method !== "POST" || !protocol) return response.writeHead(404).end();

  const body = await json(request);
  if (process.env.MOCK_DUMP) console.error(JSON.stringify(body));
  if (JSON.stringify(body.system ?? "").includes("MOCK_SYSTEM"))
    console.error("The system prompt has MOCK_SYSTEM.");
  for (const [image] of JSON.stringify(body).matchAll(PNG)) console.error("saw", image);
  const asked = protocol.read(body);
  if (JSON.stringify(body).includes("mock-skill")) console.error("The request has mock-skill.");
  const reply = scriptedReplyTo(asked) ?? replyTo(asked);
  const usage = nextUsage();
  if (protocol.wholeRoute?.test(path)) {
    response.writeHead(200, { "content-type": "application/json" });
    response.write(JSON.stringify(await protocol.whole(reply, usage)));
  } else {
    response.writeHead(200, { "content-type": "text/event-stream" });
    for await (const event of protocol.events(reply, usage, body)) {
      if (response.destroyed) return;
      if (event.type) response.write(`event: ${event.type}\n`);
      response.write(`data: ${JSON.stringify(event)}\n\n`);
    }
  }
  const { fresh, written, cached, said, reasoned } = usage;
  const tokens = { input: fresh + written, cached, output: said + reasoned };
  console.error("used", JSON.stringify({ ...tokens, hasTools: asked.hasTools }));
  response.end();
  if (asked.hasTools) console.error("replied", Date.now());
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
