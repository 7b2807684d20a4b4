import { randomUUID } from "node:crypto";
import { mkdirSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { openCodeDatabase, type Turn, writeTalk } from "../../test/support/transcripts.ts";

export const TRANSCRIPTS = 20_000;
export const STORES = [".claude", ".codex", ".gemini", ".copilot", ".qwen", ".pi", ".local/share/opencode"];

/** It stands in the replies of this many conversations, and in no tool's output. */
export const RARE = { word: "Quetzalcoatlus", conversations: 20 };

const SHARES = { claude: 9, codex: 5, gemini: 2, copilot: 1, qwen: 1, pi: 1, opencode: 1 };
const AGENT_BY_LOT = Object.entries(SHARES).flatMap(([agent, share]) => Array(share).fill(agent));
const COMMON = "the to a and of in is that it for this with test file error function should now not".split(
  " ",
);
const YEAR_MS = 365 * 86_400_000;

let seed = 1;
function random(): number {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed / 2_147_483_647;
}
const pick = <Item>(items: ArrayLike<Item>): Item => items[Math.floor(random() * items.length)];

const syllable = () => pick("bcdfghklmnprstvw") + pick("aeiou") + pick(["", "", "n", "r", "s", "t"]);
const WORDS = [
  ...COMMON,
  ...Array.from({ length: 200_000 }, (_, rank) =>
    Array.from({ length: rank < 3000 ? 2 : 3 }, syllable).join(""),
  ),
];

/** The nth most common word has about an nth of the uses of the first, as in real text. */
const word = () => WORDS[Math.floor(WORDS.length ** random()) - 1];

function prose(length: number): string {
  let text = "";
  while (text.length < length) {
    const lot = random();
    if (lot < 0.03) text += `\`src/${word()}/${word()}.ts\` `;
    else if (lot < 0.032) text += "请把购物车的总价改成整数 ";
    else text += word() + (lot < 0.1 ? ". " : lot < 0.15 ? ", " : " ");
  }
  return text;
}

/** A year of conversations in 40 folders of one project, most short and a few very long. Returns what was written. */
export function writeCorpus(home: string, bytes: number) {
  const project = join(home, "work");
  mkdirSync(project);
  const output = Array.from({ length: 40_000 }, (_, line) => `${line}\t${prose(60)}\n`).join("");
  const someOutput = () => {
    const from = Math.floor(random() * (output.length - 20_000));
    return output.slice(from, from + 500 + random() * 9000);
  };
  const openCode = openCodeDatabase(home);
  const written = { project, bytes: 0, textBytes: 0, files: [] as string[] };
  for (let index = 0; index < TRANSCRIPTS; index++) {
    const agent = pick(AGENT_BY_LOT);
    const at = Math.round(Date.now() - YEAR_MS * (1 - index / TRANSCRIPTS));
    const size =
      ((bytes - written.bytes) / (TRANSCRIPTS - index)) * (index % 500 === 0 ? 150 : 0.1 + 1.3 * random());
    const turns = Array.from(
      { length: Math.max(1, Math.round(size / 24_000)) },
      (_, turn): Turn => ({
        prompt: prose(40 + random() * 300),
        reply: prose(200 + random() * 1600),
        outputs: Array.from({ length: 4 }, someOutput),
        at: at + turn * 1000,
      }),
    );
    if (index % (TRANSCRIPTS / RARE.conversations) === 1) turns[0].reply += RARE.word;
    const talk = { id: randomUUID(), folder: join(project, `part-${index % 40}`), turns };
    written.textBytes += turns.reduce((sum, { prompt, reply }) => sum + prompt.length + reply.length, 0);
    if (agent === "opencode") {
      openCode.add(talk);
      written.bytes += JSON.stringify(turns).length;
      continue;
    }
    const path = writeTalk(home, agent, talk);
    utimesSync(path, at / 1000, at / 1000);
    written.bytes += statSync(path).size;
    written.files.push(path);
  }
  openCode.database.close();
  return { ...written, database: openCode.path };
}
