import { once } from "node:events";
import { openProfile } from "../../src/core/store/profile.ts";
import { openSqlite } from "../../src/core/store/sqlite.ts";
import { sleepWhenIdle } from "../../test/agents/rig.ts";
import { connect } from "../../test/support/client.ts";
import type { Sandbox } from "../../test/support/sandbox.ts";

/** Copies the one node that sleeps, with its screen and all that is sealed for it, under other ids. */
function multiply(box: Sandbox, count: number): void {
  const database = openSqlite(openProfile(box.env).database, {});
  database.exec(`
    CREATE TEMP TABLE numbers AS WITH RECURSIVE each(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM each WHERE n < ${count - 1})
      SELECT n, printf('%08x', n) AS id FROM each;
    CREATE TEMP TABLE original AS SELECT id FROM nodes;
    INSERT INTO nodes (id, project_id, title, frame, folder, machine, socket, name, run, resumption, sleep, environment)
      SELECT numbers.id, project_id, 'Copy ' || n, json_set(frame, '$.x', n % 45 * 752, '$.y', n / 45 * 472), folder, machine,
        socket, 'nt-' || numbers.id, substr(run, 1, length(run) - 8) || numbers.id,
        json_set(resumption, '$.conversation', numbers.id || substr(resumption ->> 'conversation', 9)), sleep, environment
      FROM nodes, numbers;
    INSERT INTO screens SELECT numbers.id, text FROM screens, numbers WHERE node_id IN original;
    INSERT INTO marks SELECT numbers.id, marks FROM marks, numbers WHERE node_id IN original;
    UPDATE meta SET value = (SELECT json_group_array(json_object('machine', machine, 'nodeId', id, 'run', run)) FROM nodes)
      WHERE key = 'transcript-copies';
  `);
  database.close();
}

/** A real agent that has had a turn, asleep among that many nodes, with a window that follows them all. */
export async function amongNodes(box: Sandbox, folder: string, count: number) {
  async function moorage(...words: string[]) {
    const reply = await box.json(...words);
    if (!reply.ok) throw new Error(`moorage ${words[0]} failed. ${reply.reason}`);
    return reply;
  }
  const { child } = await box.start("daemon");
  const { name } = await moorage("new", "--cwd", folder, "--prompt", "MOCK_PLAIN", "--", "claude");
  await moorage("wait", name);
  await sleepWhenIdle(await connect(box), name);
  child.kill("SIGTERM");
  await once(child, "exit");
  multiply(box, count);
  await box.start("daemon");
  const window = await connect(box);
  if (window.seen.workspace.nodes.length !== count) throw new Error(`The profile has not ${count} nodes.`);
  return { wake: () => moorage("wake", name), sleep: () => moorage("sleep", name) };
}
