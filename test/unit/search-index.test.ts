import { execFileSync, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { describe, expect } from "vitest";
import * as kinds from "../../src/core/agents/kinds/index.ts";
import { Indexer } from "../../src/core/search/indexer.ts";
import { LONGEST_LINE_BYTES } from "../../src/core/search/lines.ts";
import { QUESTIONS } from "../../src/core/search/questions.ts";
import { openSqlite } from "../../src/core/store/sqlite.ts";
import { test as base } from "../support/fixture.ts";
import { type Sandbox, until } from "../support/sandbox.ts";
import {
  INJECTED,
  jsonLines,
  openCodeDatabase,
  SEVEN_AGENTS,
  type Turn,
  turnLines,
  writeTalk,
} from "../support/transcripts.ts";
import { runs } from "./fuzz/fuzz.ts";

function openIndex(box: Sandbox) {
  const path = join(box.root, "search.db");
  const place = { folder: box.home, home: box.home, variables: {} };
  const stores = Object.values(kinds)
    .flat()
    .flatMap(({ name: agent, integration }) =>
      (integration?.record?.stores(place) ?? []).map((folder) => ({ agent, folder, place, original: null })),
    );
  const indexer = new Indexer(path, true);
  box.onDispose(() => indexer.close());
  async function ask(question: string, input: object, patienceMs = 60_000) {
    await indexer.lookAt(stores, "changes");
    return indexer.answer((queries) => QUESTIONS[question](queries, input), patienceMs);
  }
  const search = (text: string, patienceMs?: number) => ask("search", { text, limit: 1000 }, patienceMs);
  return {
    path,
    indexer,
    search,
    lookAtAll: () => indexer.lookAt(stores, "all"),
    excerpts: async (text: string) => (await search(text)).matches.map(({ excerpt }) => excerpt),
    page: (after?: object, limit = 100) => ask("page", { folder: box.home, after, limit }),
    write(agent: string, ...turns: (Turn | string)[]) {
      const whole = turns.map((turn) => (typeof turn === "string" ? { prompt: turn, reply: "Done." } : turn));
      const talk = { id: randomUUID(), folder: box.home, turns: whole };
      const file = writeTalk(box.home, agent, talk);
      const lines = (prompt: string) => turnLines(agent, { ...talk, turns: [{ prompt, reply: "Done." }] });
      return { ...talk, file, lines };
    },
  };
}

const test = base.extend<{ index: ReturnType<typeof openIndex> }>({
  index: ({ box }, use) => use(openIndex(box)),
});

describe.for(SEVEN_AGENTS)("%s", (agent) => {
  test("has its prompts and replies found, and neither its tools' output nor what it adds", async ({
    box,
    index,
  }) => {
    const at = Date.UTC(2026, 4, 6);
    const { id } = index.write(agent, {
      prompt: "Mend the cart",
      reply: "It adds cents now.",
      outputs: ["stdout"],
      at,
    });
    const match = { agent, conversation: id, folder: box.home, title: "Mend the cart", at };
    expect(await index.search("CART")).toMatchObject({
      complete: true,
      matches: [{ ...match, role: "prompt", excerpt: "Mend the cart", marks: [[9, 13]] }],
    });
    expect((await index.search("cents")).matches).toMatchObject([{ ...match, role: "reply" }]);
    for (const text of ["stdout", "make", INJECTED]) expect(await index.excerpts(text), text).toEqual([]);
    expect((await index.page()).rows).toMatchObject([{ agent, id, title: "Mend the cart" }]);
  });

  test("is followed as it grows, and leaves nothing readable when it is deleted", async ({ box, index }) => {
    index.write(agent, "Another conversation");
    const { id, folder, file, lines } = index.write(agent, "First xylophone");
    expect(await index.excerpts("xylophone")).toHaveLength(1);
    if (agent === "opencode")
      writeTalk(box.home, agent, { id, folder, turns: [{ prompt: "Then zeppelin", reply: "Ok" }] });
    else fs.appendFileSync(file, lines("Then zeppelin"));
    expect([await index.excerpts("xylophone"), await index.excerpts("zeppelin")]).toEqual([
      ["First xylophone"],
      ["Then zeppelin"],
    ]);

    expect(fs.readFileSync(index.path, "latin1")).toMatch(/ylophone/);
    if (agent === "opencode")
      openCodeDatabase(box.home).database.exec(`DELETE FROM session WHERE id = '${id}'`).close();
    else fs.rmSync(file);
    expect([await index.excerpts("zeppelin"), await index.excerpts("another")]).toEqual([
      [],
      ["Another conversation"],
    ]);
    expect(fs.readFileSync(index.path, "latin1")).not.toMatch(/ylophone|eppelin/);
  });
});

describe("a search", () => {
  test("takes every sign as text, and ignores case and accents", async ({ index }) => {
    const texts = {
      plus: "Port it to C++ today",
      plain: "Plan c is foo bar, or not",
      colon: 'Set foo:bar and say "hi there',
      operators: "Use NEAR(a b) with a* or -v",
      composed: "Un café, Straße",
      decomposed: "Le CAFE\u0301 don’t",
      chinese: "请把购物车的总价改成整数API吧",
      scattered: "总共的价格 cafeteria",
      korean: "장바구니를 고쳐 주세요 🙂",
    };
    for (const text of Object.values(texts)) index.write("claude", text);
    const names = new Map(Object.entries(texts).map(([name, text]) => [text.normalize(), name]));
    for (const [text, expected] of [
      ["c++", "plus"],
      ["foo:bar", "colon"],
      ["bar foo", "colon plain"],
      ['"', "colon"],
      ['"hi', "colon"],
      ["*", "operators"],
      ["-v", "operators"],
      ["NEAR(", "operators"],
      ["AND", "colon"],
      ["NOT", "plain"],
      ["plan OR today", ""],
      ["caf*", ""],
      ["cafe", "composed decomposed"],
      ["café", "composed decomposed"],
      ["cafe\u0301", "composed decomposed"],
      ["strasse", "composed"],
      ["don't", "decomposed"],
      ["cafet", "scattered"],
      ["总价", "chinese"],
      ["购物车 api", "chinese"],
      ["价", "chinese scattered"],
      ["장바구니", "korean"],
      ["🙂", "korean"],
      ["\u0301", ""],
    ]) {
      const found = (await index.excerpts(text)).map((excerpt) => names.get(excerpt));
      expect(found.sort().join(" "), text).toBe(expected);
    }
  });

  test("finds any word of any text, marks it, and erases it", async ({ index }) => {
    const words = fc.sample(fc.string({ unit: "grapheme", minLength: 1, maxLength: 6 }), runs(60));
    const signs = fc.sample(fc.string({ unit: "grapheme-ascii", minLength: 1, maxLength: 6 }), runs(60));
    const all = [...words, ...signs].filter((word) => /^[^\p{M}\p{C}\p{Z}]/u.test(word));
    const { file } = index.write("pi", ...all.map((word, nth) => `n${nth} ${word}`));
    for (const [nth, word] of all.entries())
      expect((await index.search(`${word} n${nth}`)).matches[0]?.marks.length, word).toBeGreaterThan(0);
    fs.rmSync(file);
    await index.search("n0");
    const database = openSqlite(index.path, {});
    database.exec("CREATE VIRTUAL TABLE temp.vocabulary USING fts5vocab (main, terms, row)");
    expect(database.prepare("SELECT term FROM vocabulary").all()).toEqual([]);
    database.close();
  });

  test("shows the place of the words in a long text, also at the seam of two passages", async ({ index }) => {
    index.write(
      "claude",
      `${"ﬁné ".repeat(32_766)}the seamless Überraschung ${"word ".repeat(100_000)}at last`,
    );
    const [{ excerpt, marks }] = (await index.search("seamless uberraschung")).matches;
    expect(excerpt).toMatch(/^….{0,40}seamless Überraschung.{100,200}…$/);
    expect(marks.map(([from, to]) => excerpt.slice(from, to))).toEqual(["seamless", "Überraschung"]);
    expect(await index.excerpts("last")).toEqual([expect.stringMatching(/word at last$/)]);
  });

  test("gives each conversation once, by its latest match, the newest first", async ({ index }) => {
    const on = (day: number) => ({ prompt: `heron ${day}`, reply: "Done.", at: Date.UTC(2026, 1, day) });
    index.write("claude", on(1), on(5));
    index.write("codex", on(9));
    index.write("opencode", on(2), on(3));
    expect(await index.excerpts("heron")).toEqual(["heron 9", "heron 5", "heron 3"]);
  });
});

describe("a transcript", () => {
  test("loses only a line that is torn, huge or no record", async ({ index }) => {
    const { file, lines } = index.write("claude", "heron first");
    const late = lines("stork");
    const huge = lines(`ibis ${"x".repeat(LONGEST_LINE_BYTES)}`);
    fs.appendFileSync(file, `{"type":"user","mess\n\0\xff\nnull\n[]\n${huge}${lines("crane")}`);
    fs.appendFileSync(file, lines("ibis").replaceAll('"uuid"', `"many":[${"{},".repeat(200_000)}{}],"uuid"`));
    fs.appendFileSync(file, late.slice(0, late.indexOf("stork")));
    const counts = () =>
      Promise.all(
        ["heron", "ibis", "crane", "stork"].map(async (word) => (await index.excerpts(word)).length),
      );
    expect(await counts()).toEqual([1, 0, 1, 0]);
    fs.appendFileSync(file, late.slice(late.indexOf("stork")) + lines("egret").split("\n")[1]);
    expect([await counts(), await index.excerpts("egret")]).toEqual([[1, 0, 1, 1], ["egret"]]);
  });

  test("keeps a record that was written straight behind a torn one", async ({ index }) => {
    const { file, lines } = index.write("qwen", "heron");
    fs.appendFileSync(file, `{"type":"torn","x":{"y":"ab${lines("pelican")}`);
    expect(await index.excerpts("pelican")).toEqual(["pelican"]);
  });

  test("is read only where it was appended to", async ({ index }) => {
    const padding = { prompt: "Go on", reply: "Done.", outputs: ["x".repeat(10_000)] };
    const { file, lines } = index.write("claude", padding, "heron", padding);
    await index.search("heron");
    const descriptor = fs.openSync(file, "r+");
    fs.writeSync(descriptor, "stork", fs.readFileSync(file).indexOf("heron"));
    fs.closeSync(descriptor);
    fs.appendFileSync(file, lines("crane"));
    expect([await index.excerpts("crane"), await index.excerpts("stork")]).toEqual([["crane"], []]);
  });

  test("that is only touched stays as it is, and one that is edited in place does not", async ({ index }) => {
    const padding = { prompt: "Go on", reply: "Done.", outputs: ["x".repeat(300_000)] };
    const { file } = index.write("claude", padding, "heron", padding);
    await index.search("heron");
    openSqlite(index.path, {}).exec("UPDATE passages SET at = 7").close();
    fs.utimesSync(file, 100, 100);
    expect((await index.search("heron")).matches).toMatchObject([{ at: 7 }]);
    fs.writeFileSync(file, fs.readFileSync(file, "utf8").replace("heron", "stork"));
    expect([await index.excerpts("heron"), await index.excerpts("stork")]).toEqual([[], ["stork"]]);
  });

  test("is read again when it is rewritten, cut or replaced", async ({ index }) => {
    const { file, lines } = index.write("qwen", "first bird");
    for (const [text, write] of [
      ["other bird", fs.writeFileSync],
      ["a bird in a longer text", fs.writeFileSync],
      ["bird", fs.writeFileSync],
      [
        "a moved bird",
        (path, text) => [fs.writeFileSync(`${path}.new`, text), fs.renameSync(`${path}.new`, path)],
      ],
    ] as const) {
      const [before] = await index.excerpts("bird");
      write(file, lines(text));
      expect([await index.excerpts("bird"), (await index.page()).rows[0].title]).toEqual([[text], text]);
      if (before !== "bird") expect(await index.excerpts(before)).toEqual([]);
    }
  });

  test("goes with its folder, and comes back with it", async ({ box, index }) => {
    const { file } = index.write("codex", "heron");
    for (const folder of [dirname(file), join(box.home, ".codex/sessions/2026"), join(box.home, ".codex")]) {
      expect(await index.excerpts("heron")).toHaveLength(1);
      fs.renameSync(folder, join(box.root, "away"));
      expect(await index.excerpts("heron")).toEqual([]);
      fs.renameSync(join(box.root, "away"), folder);
    }
  });

  test("leaves the index with nobody asking", async ({ index }) => {
    const { file } = index.write("copilot", "xylophone");
    await index.search("xylophone");
    fs.rmSync(dirname(file), { recursive: true });
    await until(() => !fs.readFileSync(index.path).includes("ylophone"));
  });

  test("that cannot be read is named, and so is a folder", async ({ box, index }) => {
    const { file } = index.write("claude", "heron");
    fs.symlinkSync("loop", join(box.home, ".claude/projects/loop"));
    fs.symlinkSync("knot.jsonl", join(dirname(file), "knot.jsonl"));
    box.write("home/.local/share/opencode/opencode.db", "This is no database.".repeat(100));
    const { matches, complete, warnings } = await index.search("heron");
    expect([matches.length, complete]).toEqual([1, false]);
    for (const part of [
      /loop could not be read/,
      /opencode.db could not be read/,
      /1 transcript could not.*knot/,
    ])
      expect(warnings.join("\n")).toMatch(part);
    for (const path of [".claude/projects/loop", ".local/share/opencode/opencode.db"])
      fs.rmSync(join(box.home, path));
    fs.rmSync(join(dirname(file), "knot.jsonl"));
    expect(await index.search("heron")).toMatchObject({ complete: true, warnings: [] });
  });
});

describe("the habits of", () => {
  test("Claude Code: titles, commands, prompts within a turn, and subagents", async ({ box, index }) => {
    const { file, lines } = index.write(
      "claude",
      "<command-name>/review</command-name><command-args>heron</command-args>",
    );
    const queued = { type: "attachment", attachment: { type: "queued_command", prompt: "Also stork" } };
    const titles = [
      { type: "custom-title", customTitle: "Mine" },
      { type: "ai-title", aiTitle: "Its own" },
    ];
    fs.appendFileSync(file, jsonLines([queued, ...titles]) + lines("<bash-stdout>ibis</bash-stdout>"));
    fs.appendFileSync(file, lines("ibis").replaceAll('"isSidechain":false', '"isSidechain":true'));
    box.write(file.slice(box.root.length).replace(".jsonl", "/subagents/agent-1.jsonl"), lines("ibis"));
    expect(await Promise.all(["heron", "stork", "ibis"].map(index.excerpts))).toEqual([
      ["/review heron"],
      ["Also stork"],
      [],
    ]);
    expect((await index.page()).rows).toMatchObject([{ title: "Mine" }]);
  });

  test("Codex: compression, archiving, and subagents", async ({ box, index, skip }) => {
    skip(spawnSync("zstd", ["--version"]).status !== 0, "zstd is not installed");
    const turns = Array.from({ length: 2000 }, (_, nth) => `heron ${nth} ${randomUUID()}`);
    const { file, id } = index.write("codex", ...turns);
    const subagent = index.write("codex", "heron of a subagent").file;
    fs.writeFileSync(subagent, fs.readFileSync(subagent, "utf8").replace('"cli"', '{"subagent":"review"}'));
    expect((await index.search("heron")).matches).toMatchObject([{ conversation: id }]);
    execFileSync("zstd", ["-q", "--rm", file]);
    await Promise.all([index.search("heron"), openIndex(box).search("heron")]);
    const database = openSqlite(index.path, {});
    expect(database.prepare("SELECT count(*) FROM passages").pluck().get()).toBe(2 * turns.length);
    database.close();
    for (const text of [turns[0], turns.at(-1)]) expect(await index.excerpts(text)).toEqual([text]);
    expect((await index.page()).total).toBe(1);
    fs.renameSync(dirname(file), join(box.home, ".codex/archived_sessions"));
    expect([(await index.excerpts("heron")).length, (await index.page()).total]).toEqual([1, 0]);
  });

  test("Gemini CLI: a first prompt that was taken back is no title", async ({ index }) => {
    const { file, lines } = index.write("gemini", "heron");
    await index.search("heron");
    const first = fs
      .readFileSync(file, "utf8")
      .split("\n")
      .find((line) => line.includes("heron"));
    fs.appendFileSync(file, jsonLines([{ $rewindTo: JSON.parse(first).id }]) + lines("egret"));
    expect((await index.page()).rows).toMatchObject([{ title: "egret" }]);
  });

  test("OpenCode: a part that was taken back, in a database behind a link", async ({ box, index }) => {
    const { file } = index.write("opencode", { prompt: "heron", reply: "stork" });
    const moved = join(box.root, "moved.db");
    fs.renameSync(file, moved);
    fs.symlinkSync(moved, file);
    expect(await index.excerpts("stork")).toHaveLength(1);
    const database = openSqlite(moved, {});
    box.onDispose(() => database.close());
    database.exec("DELETE FROM part WHERE data LIKE '%stork%'");
    await index.lookAtAll();
    expect([await index.excerpts("stork"), await index.excerpts("heron")]).toEqual([[], ["heron"]]);
  });

  test("Gemini CLI: rewinds, several files, and its old format", async ({ index }) => {
    const { file, id, lines } = index.write("gemini", "heron", "stork", "crane");
    await index.search("stork");
    const stork = fs
      .readFileSync(file, "utf8")
      .split("\n")
      .find((line) => line.includes("stork"));
    fs.appendFileSync(file, jsonLines([{ $rewindTo: JSON.parse(stork).id }]) + lines("egret"));
    const messages = [
      { id: "1", type: "user", content: "ibis" },
      { id: "2", type: "gemini", content: "Done." },
    ];
    const older = join(dirname(file), "session-old.json");
    fs.writeFileSync(older, JSON.stringify({ sessionId: id, messages }, null, 2));
    fs.utimesSync(older, 100, 100);
    const found = await Promise.all(["heron", "stork", "crane", "egret", "ibis", "done"].map(index.excerpts));
    expect(found.map(({ length }) => length)).toEqual([1, 0, 0, 1, 1, 1]);
    expect((await index.page()).rows).toMatchObject([{ id, title: "heron" }]);
  });

  test("OpenCode: a reply as it is written, an undo, subagents, and nothing written beside it", async ({
    box,
    index,
  }) => {
    const { id, file } = index.write("opencode", "heron", { prompt: "stork", reply: "Half" });
    const folder = () =>
      fs.readdirSync(dirname(file)).map((name) => [name, fs.readFileSync(join(dirname(file), name))]);
    const closed = folder();
    expect([await index.excerpts("half"), folder()]).toEqual([["Half"], closed]);

    const { database, add } = openCodeDatabase(box.home);
    box.onDispose(() => database.close());
    database.exec("UPDATE part SET data = replace(data, 'Half', 'Whole'), time_updated = time_updated + 1");
    add({ id: "ses_child", folder: box.home, turns: [{ prompt: "heron again", reply: "Done." }] });
    database.exec(`UPDATE session SET parent_id = '${id}' WHERE id = 'ses_child'`);
    expect(await Promise.all(["half", "whole", "heron"].map(index.excerpts))).toEqual([
      [],
      ["Whole"],
      ["heron"],
    ]);
    database.exec("DELETE FROM message WHERE id >= (SELECT message_id FROM part WHERE data LIKE '%stork%')");
    expect(await Promise.all(["stork", "heron"].map(index.excerpts))).toEqual([[], ["heron"]]);
  });
});

describe("the index", () => {
  test("is private, and is built again when it is deleted, damaged or of another version", async ({
    index,
  }) => {
    index.write("claude", "heron");
    const scramble = () =>
      fs.writeFileSync(index.path, fs.readFileSync(index.path).fill(7, 4096).fill(9, 24, 28));
    for (const spoil of [
      () => {},
      () => fs.rmSync(index.path),
      () => fs.writeFileSync(index.path, ""),
      () => fs.writeFileSync(index.path, "This is no database.".repeat(500)),
      scramble,
      () => openSqlite(index.path, {}).exec("PRAGMA user_version = 99; DELETE FROM passages").close(),
      () => openSqlite(index.path, {}).exec("DROP TABLE passages").close(),
    ]) {
      spoil();
      expect(await index.search("heron"), String(spoil)).toMatchObject({
        complete: true,
        matches: [{ excerpt: "heron" }],
      });
      expect(fs.statSync(index.path).mode & 0o777).toBe(0o600);
    }
  });

  test("is built again when most of it has gone, which is quicker than erasing that", async ({ index }) => {
    index.write("pi", "heron");
    const { file } = index.write("pi", ...Array.from({ length: 3000 }, (_, nth) => `xylophone ${nth}`));
    await index.search("heron");
    const { size } = fs.statSync(index.path);
    fs.rmSync(file);
    expect(await index.search("heron")).toMatchObject({ complete: true, matches: [{ excerpt: "heron" }] });
    expect([
      fs.statSync(index.path).size < size / 4,
      fs.readFileSync(index.path).includes("ylophone"),
    ]).toEqual([true, false]);
  });

  test("reads the newest first, says how far it has come, and can be built by two at once", async ({
    box,
    index,
  }) => {
    const total = 700;
    for (let nth = 0; nth < total; nth++)
      fs.utimesSync(index.write("claude", `heron ${nth}`).file, 1000 + nth, 1000 + nth);
    let early = await index.search("heron", 0);
    while (early.matches.length === 0)
      early = await index.indexer.answer(
        (queries) => QUESTIONS.search(queries, { text: "heron", limit: total }),
        0,
      );
    expect(early).toMatchObject({ complete: false, indexing: { total } });
    // A batch may end between the last line of a transcript and its end.
    expect([0, 1]).toContain(early.matches.length - early.indexing.read);
    const numbers = early.matches.map(({ excerpt }) => Number(excerpt.split(" ")[1]));
    expect(Math.min(...numbers)).toBe(total - numbers.length);

    for (const answer of await Promise.all([index.search("heron"), openIndex(box).search("heron")]))
      expect([answer.complete, answer.matches.length]).toEqual([true, total]);
    const database = openSqlite(index.path, {});
    expect(database.prepare("SELECT count(*) FROM passages").pluck().get()).toBe(2 * total);
    database.close();
  });

  test("lists a folder's conversations in pages, each once", async ({ box, index }) => {
    const ids = Array.from({ length: 25 }, (_, nth) => {
      const { id, file } = index.write("pi", "heron");
      fs.utimesSync(file, 1000, 1000 + (nth % 3));
      return id;
    });
    writeTalk(box.home, "pi", {
      id: "next-door",
      folder: `${box.home}-2`,
      turns: [{ prompt: "No", reply: "No" }],
    });
    const rows = [];
    for (let nth = 0; nth < 3; nth++) {
      const page = await index.page(rows.at(-1), 10);
      expect(page.total).toBe(25);
      rows.push(...page.rows);
    }
    expect(rows.map(({ id }) => id).sort()).toEqual(ids.sort());
    expect(rows).toEqual(rows.toSorted((a, b) => b.updatedAt - a.updatedAt));
  });
});
