import { once } from "node:events";
import { rmSync } from "node:fs";
import { MB, type Sandbox } from "../test/support/sandbox.ts";
import { figure, race, target, timed } from "./measure.ts";
import { RARE, STORES, TRANSCRIPTS, writeCorpus } from "./search/corpus.ts";
import { buildIndex, bytesWithoutStores, idleCpuMs } from "./search/indexing.ts";

const SEARCHES = {
  "a rare word": RARE.word,
  "the most common word": "the",
  "three common words": "test error function",
  "two Chinese characters": "总价",
  "the start of a word": RARE.word.slice(0, 7),
};

export default async function (box: Sandbox) {
  const bareBytes = await bytesWithoutStores(box);
  const corpus = writeCorpus(box.home, 2048 * MB);
  figure(`${TRANSCRIPTS} transcripts of seven agents`, corpus.bytes / MB, "MB");
  figure("their prompts and replies", corpus.textBytes / MB, "MB");
  const { call, child } = await buildIndex(box, bareBytes);

  // Into a pipe, since grep stops at the first match when it writes to /dev/null.
  const grep = (text: string) => () => box.run("sh", ["-c", 'grep -rF "$@" | wc -l', "sh", text, ...STORES]);
  const command = (text: string) => async () => {
    const { matches, complete } = await box.json("search", text);
    if (!complete || matches.length < RARE.conversations)
      throw new Error(`"${text}" had ${matches.length} matches.`);
  };
  for (const [name, text] of Object.entries(SEARCHES)) {
    const palette = () => call("conversation.search", { text, limit: 30 });
    const ms = await race({ grep: grep(text), command: command(text), palette }, 7, 1);
    figure(`${name}: grep -rF`, ms.grep, "ms");
    target(`${name}: moorage search with a supervisor`, ms.command / ms.grep, 0.1);
    target(`${name}: the palette's request`, ms.palette / ms.grep, 0.1);
  }

  const { projectId } = await call("project.create", { machine: "local", folder: corpus.project });
  const { total } = await call("conversation.list", { projectId });
  const { page } = await race({ page: () => call("conversation.list", { projectId }) });
  figure(`a page of Conversations, of ${total}`, page, "ms");
  await call("project.delete", { projectId, confirmed: [] });

  target("CPU of the index's thread in 30 s with nothing changing", await idleCpuMs(child.pid), 0, "ms");

  child.kill();
  await once(child, "exit");
  const ms = await race(
    { grep: grep("总价"), command: command("总价"), status: () => box.json("status") },
    7,
    1,
  );
  figure("moorage status with no supervisor", ms.status / ms.grep, "×");
  target("moorage search with no supervisor", ms.command / ms.grep, 0.1);

  const deleted = corpus.files.slice(0, TRANSCRIPTS / 100);
  for (const path of deleted) rmSync(path);
  figure(
    `the same, erasing ${deleted.length} deleted transcripts`,
    (await timed(command("总价"))) / 1000,
    "s",
  );
}
