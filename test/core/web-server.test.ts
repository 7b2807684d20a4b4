import { createHmac } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { get } from "node:http";
import { connect } from "node:net";
import { expect } from "vitest";
import { WebSocket } from "ws";
import { operations } from "../../src/protocol/operations.ts";
import { VERSION } from "../../src/protocol/version.ts";
import { query } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { MOORAGE, until } from "../support/sandbox.ts";
import { keyBehind } from "../support/web-socket.ts";

const request = async (url: string, headers = {}) =>
  (await once(get(url, { headers, agent: false }), "response"))[0].resume();

async function served(box, ...args: string[]) {
  const { link, child } = await box.serve(...args);
  const { origin, port } = new URL(link);
  const key = await keyBehind(link);
  const upgrade = (headers, query = `key=${key}`, options = {}) =>
    new Promise<WebSocket | string>((resolve) => {
      const socket = new WebSocket(`ws://127.0.0.1:${port}/socket?${query}`, { headers, ...options });
      socket.on("open", () => resolve(socket)).on("error", (error) => resolve(error.message));
    });
  return { link, child, origin, port, key, upgrade };
}

const secretOf = (link: string) => new URL(link).searchParams.get("secret");

test("the link leads to a key and sets no cookie, and pages need our own Host", async ({ box }) => {
  const { link, origin, port } = await served(box);
  expect(link).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?secret=[0-9a-f]{48}$/);
  const { headers } = await request(link);
  expect([headers.location, headers["set-cookie"]]).toEqual([
    expect.stringMatching(/^\/#key=\w{64}$/),
    undefined,
  ]);
  expect((await request(origin)).statusCode).toBe(200);
  expect((await request(`${origin}/?secret=wrong`)).statusCode).toBe(401);
  expect((await request(link, { host: `localhost.localdomain:${port}` })).statusCode).toBe(403);
  expect((await request(`${origin}/%2e%2e/main/cli.cjs`)).statusCode).toBe(404);
  expect((await box.json("serve", "--port", port)).reason).toContain("in use");
});

test("the socket needs the key of this port, our Host and our Origin", async ({ box }) => {
  const { link, origin, port, upgrade } = await served(box);
  const rebound = `localhost.localdomain:${port}`;
  for (const headers of [
    {},
    { origin: "http://127.0.0.1:1" },
    { host: rebound, origin: `http://${rebound}` },
  ])
    expect(await upgrade(headers)).toContain("403");
  for (const query of ["", `key=${secretOf(link)}`, `key=${(await served(box)).key}`])
    expect(await upgrade({ origin }, query)).toContain("403");
  expect(await upgrade({ origin })).toBeInstanceOf(WebSocket);
});

test("a challenge is answered once, and not by the server's own proof", async ({ box }) => {
  const { origin, key, upgrade } = await served(box);
  const ask = async (nonce: string) => (await fetch(`${origin}/challenge?nonce=${nonce}`)).json();
  const first = await ask("1");
  const reflected = `challenge=${first.challenge}&proof=${(await ask(first.challenge)).proof}`;
  expect(await upgrade({ origin }, reflected)).toContain("403");

  const { challenge } = await ask("2");
  const query = `challenge=${challenge}&proof=${createHmac("sha256", key).update(`page ${challenge}`).digest("hex")}`;
  expect(await upgrade({ origin }, query)).toBeInstanceOf(WebSocket);
  expect(await upgrade({ origin }, query)).toContain("403");
});

test("a range that makes no sense does not stop the server", async ({ box }) => {
  const { origin } = await served(box);
  expect((await request(origin, { range: "bytes=5-2" })).statusCode).toBe(200);
});

test("a secret that was a cookie is replaced, once", async ({ box }) => {
  const exposed = "5".repeat(48);
  const file = box.write("profile/link-secret", `${exposed}\n`, 0o600);
  const { link, origin } = await served(box);
  expect((await request(`${origin}/?secret=${exposed}`)).statusCode).toBe(401);
  expect(existsSync(file)).toBe(false);
  expect(secretOf((await box.serve()).link)).toBe(secretOf(link));
});

test("a page that falls silent is dropped, and one that is only idle is not", async ({ box }) => {
  const { origin, upgrade } = await served(box);
  const idle = await upgrade({ origin });
  const silent = await upgrade({ origin }, undefined, { autoPong: false });
  await until(() => silent.readyState === WebSocket.CLOSED, 40_000);
  expect(idle.readyState).toBe(WebSocket.OPEN);
});

test.for([
  ["not json", /not JSON/],
  ['{"type":"subscribe","topic":"workspace"}', /must be a hello/],
  ['{"type":"hello","version":99,"kind":"window"}', /protocol \d+\), not 0.1.0 \(protocol 99/],
])("a client that sends %s is refused with the cause", async ([text, cause], { box }) => {
  const { origin, upgrade } = await served(box);
  const socket = await upgrade({ origin });
  socket.send(text);
  expect(JSON.parse((await once(socket, "message"))[0])).toEqual({
    type: "refused",
    reason: expect.stringMatching(cause),
  });
});

test("every operation is refused without the secret, from a foreign Origin, and with a malformed input", async ({
  box,
}) => {
  const { origin, port, key, upgrade } = await served(box);
  const hello = JSON.stringify({
    type: "hello",
    version: VERSION.protocol,
    release: VERSION.release,
    kind: "window",
  });
  const ours = await upgrade({ origin });
  ours.send(hello);
  await once(ours, "message");

  /** Sends the call right behind the request, as a client would that does not wait to be let in. */
  async function barge({ key, ...headers }: Record<string, string>, call: string): Promise<string> {
    const frame = (text: string) =>
      Buffer.concat([Buffer.from([0x81, 0x80 | text.length, 0, 0, 0, 0]), Buffer.from(text)]);
    const all = {
      Host: `127.0.0.1:${port}`,
      Connection: "Upgrade",
      Upgrade: "websocket",
      "Sec-WebSocket-Version": "13",
      "Sec-WebSocket-Key": "bW9vcmFnZS10ZXN0LWtleQ==",
      ...headers,
    };
    const head = `GET /socket?key=${key ?? ""} HTTP/1.1\r\n${Object.entries(all)
      .map(([name, value]) => `${name}: ${value}\r\n`)
      .join("")}\r\n`;
    const socket = connect(Number(port), "127.0.0.1").on("error", () => {});
    let answer = "";
    socket.on("data", (data) => {
      answer += data;
    });
    socket.write(Buffer.concat([Buffer.from(head), frame(hello), frame(call)]));
    await until(() => socket.readableEnded || answer.includes('"reply"'));
    socket.destroy();
    return answer;
  }

  const callOf = (name: string, input: unknown) => JSON.stringify({ type: "call", id: 1, name, input });
  expect(await barge({ key, origin }, callOf("machine.list", {}))).toContain('"ok":true');
  for (const [name, { input }] of Object.entries(operations)) {
    for (const headers of [
      { origin },
      { origin, key: key.replace(/.$/, "_") },
      { key, origin: "http://127.0.0.1:1" },
    ])
      expect(await barge(headers, callOf(name, {})), name).toMatch(/^HTTP\/1.1 403 [^{]*$/);

    const wrongFields = Object.keys(input.shape).flatMap((key) =>
      input.shape[key].safeParse([[]]).success ? [] : { [key]: [[]] },
    );
    for (const malformed of [null, "text", { unknown: 1 }, ...wrongFields]) {
      ours.send(callOf(name, malformed));
      const { reply } = JSON.parse((await once(ours, "message"))[0]);
      const field = typeof malformed === "object" ? Object.keys(malformed ?? {})[0] : undefined;
      expect(reply, name).toEqual({ ok: false, reason: expect.stringContaining(field ?? "The input") });
    }
  }
  expect(query(box, "SELECT * FROM projects")).toEqual([]);
});

test("the link outlasts a restart, and rotating it cuts off open pages", async ({ box }) => {
  const { link, origin, upgrade } = await served(box);
  expect(secretOf((await box.serve()).link)).toBe(secretOf(link));
  const closed = once(await upgrade({ origin }), "close");
  const { secret } = await box.json("serve", "--rotate");
  await closed;
  expect((await request(link)).statusCode).toBe(401);
  expect(await upgrade({ origin })).toContain("403");
  expect((await request(`${origin}/?secret=${secret}`)).statusCode).toBe(303);
});

test("an address beyond loopback takes --listen, which warns before it binds", async ({ box }) => {
  const { line } = await box.start("--json", "serve", "--listen", "127.0.0.1");
  expect(JSON.parse(line)).toMatchObject({ ok: true, warnings: [] });
  expect((await box.moorage("serve", "--listen", "everywhere")).status).toBe(2);
  // A secret that cannot be read stops it before it binds, so the test exposes nothing.
  box.write("other/browser-secret/file", "");
  const env = { MOORAGE_HOME: `${box.root}/other` };
  const beyond = await box.run(process.execPath, [MOORAGE, "serve", "--listen", "0.0.0.0"], { env });
  expect([beyond.status, beyond.stderr]).toEqual([
    1,
    expect.stringMatching(/warning: .*without encryption.*EISDIR/s),
  ]);
});
