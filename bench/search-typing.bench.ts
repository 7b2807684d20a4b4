import { rmSync } from "node:fs";
import { join } from "node:path";
import { connect } from "../test/support/client.ts";
import { MB, type Sandbox } from "../test/support/sandbox.ts";
import { openDesk } from "./canvas/desk.ts";
import { duringFlood, echoes, inTurns, launchPair, reportEcho } from "./canvas/typing.ts";
import { RARE, writeCorpus } from "./search/corpus.ts";

/** The floor is measured with nothing being indexed, and Moorage while it builds its index from nothing. */
export default async function (box: Sandbox) {
  const desk = await openDesk(box);
  const profile = await desk.profile(2);
  const pair = await launchPair(desk, profile);
  const { call } = await connect(profile);
  const search = (timeoutMs?: number) =>
    call("conversation.search", { text: RARE.word, limit: 1, timeoutMs });
  const besideYes = (app: typeof pair.floor) => duringFlood(app, echoes);
  reportEcho("key to painted echo beside yes, with nothing to index", await inTurns(pair, besideYes), 2);
  writeCorpus(profile.home, 2048 * MB);

  const whileIndexing = (measure: typeof echoes) => async (app: typeof pair.floor) => {
    if (app === pair.floor) return search().then(() => measure(app));
    rmSync(join(profile.profile, "search.db"));
    await search(0);
    const times = await measure(app);
    if (!(await search(0)).indexing) throw new Error("The index was built before the last key was typed.");
    return times;
  };
  reportEcho("key to painted echo while indexing", await inTurns(pair, whileIndexing(echoes)), 1);
  reportEcho("the same beside yes", await inTurns(pair, whileIndexing(besideYes)), 2);
}
