import { randomUUID } from "node:crypto";
import { linkSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { MB, type Sandbox } from "../test/support/sandbox.ts";
import { figure } from "./measure.ts";
import { TRANSCRIPTS, writeCorpus } from "./search/corpus.ts";
import { buildIndex, bytesWithoutStores } from "./search/indexing.ts";

const TIMES = 10;

/** The copies are hard links under other ids. Each is read and indexed in full, and takes no room. */
export default async function (box: Sandbox) {
  const bareBytes = await bytesWithoutStores(box);
  const { files, database, bytes } = writeCorpus(box.home, 2048 * MB);
  for (let copy = 1; copy < TIMES; copy++) {
    linkSync(database, database.replace(/\.db$/, `-${copy}.db`));
    for (const file of files) {
      const link = file.replace(/[0-9a-f]{8}(?=(\/events)?\.jsonl$)/, randomUUID().slice(0, 8));
      mkdirSync(dirname(link), { recursive: true });
      linkSync(file, link);
    }
  }
  figure(`${TIMES * TRANSCRIPTS} transcripts of seven agents`, (TIMES * bytes) / MB, "MB");
  await buildIndex(box, bareBytes);
}
