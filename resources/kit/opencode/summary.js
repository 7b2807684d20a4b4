// Keeps a conversation's title, first prompt and token counts. They come from OpenCode's server, since its screen holds
// only the latest messages.
import { readJson, write } from "./files.js";

const PROMPT_LENGTH = 600;

const sum = (list) => ({
  input: list.reduce((total, { input, cache }) => total + input + cache.write, 0),
  cached: list.reduce((total, { cache }) => total + cache.read, 0),
  output: list.reduce((total, { output, reasoning }) => total + output + reasoning, 0),
});

async function withSubagents(client, session) {
  const { data: children } = await client.session.children({ sessionID: session.id });
  return [session, ...(await Promise.all(children.map((child) => withSubagents(client, child)))).flat()];
}

/** It takes every message, so it is asked for only until there is a prompt. */
async function beginningOf(client, { id, time }) {
  const { data: messages } = await client.session.messages({ sessionID: id });
  const typed = messages
    .flatMap(({ info, parts }) => (info.role === "user" ? parts : []))
    .find(({ type, synthetic, text }) => type === "text" && !synthetic && text.trim());
  // A fork's totals include the messages that it copied.
  const copied = messages.flatMap(({ info, parts }) => (info.time.created < time.created ? parts : []));
  return {
    firstPrompt: typed?.text.trim().slice(0, PROMPT_LENGTH) ?? null,
    inherited: sum(copied.flatMap(({ type, tokens }) => (type === "step-finish" ? tokens : []))),
  };
}

export async function keepSummary(client, id) {
  const name = `${id}.summary.json`;
  try {
    const { data: session } = await client.session.get({ sessionID: id });
    const known = readJson(name);
    const { firstPrompt, inherited } = known?.firstPrompt ? known : await beginningOf(client, session);
    const all = sum((await withSubagents(client, session)).flatMap(({ tokens }) => tokens ?? []));
    const own = Object.entries(all).map(([kind, count]) => [kind, Math.max(0, count - inherited[kind])]);
    const tokens = own.some(([, count]) => count > 0) ? Object.fromEntries(own) : null;
    write(name, JSON.stringify({ title: session.title, firstPrompt, tokens, inherited }));
  } catch {
    // This must not stop OpenCode, and the next turn tries again.
  }
}
