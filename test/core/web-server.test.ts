import { once } from "node:events";
import { get } from "node:http";
import { expect } from "vitest";
import { WebSocket } from "ws";
import { test } from "../support/fixture.ts";

const request = async (url: string, headers = {}) =>
  (await once(get(url, { headers, agent: false }), "response"))[0].resume();

async function served(box) {
  const { link } = await box.serve();
  const { origin, port } = new URL(link);
  const [cookie] = (await request(link)).headers["set-cookie"][0].split(";");
  const upgrade = (headers) =>
    new Promise<WebSocket | string>((resolve) => {
      const socket = new WebSocket(`ws://127.0.0.1:${port}/socket`, { headers });
      socket.on("open", () => resolve(socket)).on("error", (error) => resolve(error.message));
    });
  return { link, origin, port, cookie, upgrade };
}

test("pages need the secret, and our own Host", async ({ box }) => {
  const { link, origin, port, cookie } = await served(box);
  expect(link).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?secret=[0-9a-f]{48}$/);
  expect((await request(link)).headers.location).toBe("/");
  expect((await request(origin, { cookie })).statusCode).toBe(200);
  expect((await request(origin)).statusCode).toBe(401);
  expect((await request(`${origin}/?secret=wrong`)).statusCode).toBe(401);
  expect((await request(link, { host: `rebound.example:${port}` })).statusCode).toBe(403);
  expect((await request(`${origin}/%2e%2e/main/cli.js`, { cookie })).statusCode).toBe(404);
  expect((await box.json("serve", "--port", port)).reason).toContain("in use");
});

test("the socket needs the secret, our Host and our Origin", async ({ box }) => {
  const { origin, port, cookie, upgrade } = await served(box);
  const rebound = `rebound.example:${port}`;
  for (const headers of [
    { origin },
    { cookie },
    { cookie, origin: "http://127.0.0.1:1" },
    { cookie, host: rebound, origin: `http://${rebound}` },
  ]) {
    expect(await upgrade(headers)).toContain("403");
  }
  expect(await upgrade({ cookie, origin })).toBeInstanceOf(WebSocket);
});

test.for([
  ["not json", /not JSON/],
  ['{"type":"subscribe","topic":"workspace"}', /must be a hello/],
  ['{"type":"hello","version":99,"kind":"window"}', /protocol 1, not 99/],
])("a client that sends %s is refused with the cause", async ([text, cause], { box }) => {
  const { origin, cookie, upgrade } = await served(box);
  const socket = await upgrade({ cookie, origin });
  socket.send(text);
  expect(JSON.parse((await once(socket, "message"))[0])).toEqual({
    type: "refused",
    reason: expect.stringMatching(cause),
  });
});
