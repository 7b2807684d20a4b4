import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { until } from "../support/sandbox.ts";
import { keyBehind } from "../support/web-socket.ts";
import { describeIn, openInChromium } from "../support/windows.ts";
import { newSandbox } from "./app.ts";
import { expectAccessible } from "./axe.ts";
import { enter, eventually, linesOf, nodes, promptIn } from "./screen.ts";

/** Another program on this host. It notes every request, and answers a challenge as well as it can. */
async function devServer(port = 0) {
  const requests: string[] = [];
  const note = ({ url, rawHeaders }) => requests.push([url, ...rawHeaders].join("\n"));
  const server = createServer((request, response) => {
    note(request);
    response.end('{ "challenge": "00", "proof": "00" }');
  }).on("upgrade", (request, socket) => {
    note(request);
    socket.destroy();
  });
  onTestFinished(() => server.close().closeAllConnections());
  await once(server.listen(port, "127.0.0.1"), "listening");
  return { requests, address: `http://127.0.0.1:${(server.address() as AddressInfo).port}/` };
}

describeIn("chromium", "the link's secret", () => {
  test("reaches no other port, nor a later program on its own, and a reload and a bookmark work", async () => {
    const sandbox = newSandbox();
    const { child, link } = await sandbox.serve();
    const { origin, port, searchParams } = new URL(link);
    const secrets = [searchParams.get("secret"), await keyBehind(link)];
    const page = await openInChromium(link);
    const other = await devServer();
    await enter(nodes(page), `clear; echo ${other.address}`);
    await eventually(async () => (await linesOf(nodes(page)))[0]).toBe(other.address);
    const position = { x: 40, y: 8 };
    await page.locator(".xterm-screen").hover({ position });
    await page.getByTitle("click to open").waitFor();
    const [opened] = await Promise.all([
      page.context().waitForEvent("page"),
      page.locator(".xterm-screen").click({ position, modifiers: ["ControlOrMeta"] }),
    ]);
    await opened.waitForURL(other.address);
    expect(other.requests.join()).not.toMatch(/cookie|referer/i);
    expect(await opened.evaluate(async () => [opener, await indexedDB.databases()])).toEqual([null, []]);

    const { entries } = await (await page.context().newCDPSession(page)).send("Page.getNavigationHistory");
    expect(entries.map(({ url }) => url)).toEqual(["about:blank", `${origin}/`]);
    await opened.goto(origin);
    await promptIn(nodes(opened));
    await opened.close();
    await page.reload();
    await promptIn(nodes(page));

    child.kill("SIGKILL");
    await once(child, "exit");
    const later = await devServer(Number(port));
    await until(() => later.requests.length > 2);
    await page.reload();
    const exported = await page.evaluate(`new Promise((resolve) => {
      indexedDB.open("moorage").onsuccess = ({ target }) => {
        target.result.transaction("keys").objectStore("keys").get("keys").onsuccess = ({ target }) =>
          resolve(crypto.subtle.exportKey("raw", target.result[0]).catch(({ name }) => name));
      };
    })`);
    expect(exported).toBe("InvalidAccessError");
    expect(later.requests.join()).not.toMatch(new RegExp([...secrets, "proof", "websocket"].join("|")));
  });

  test("is asked for by a page that lacks it, which loses its cookie, and is not fooled by a made-up key", async () => {
    const { link } = await newSandbox().serve();
    const { origin } = new URL(link);
    const cookie = { name: "moorage-0123abcd", value: "0".repeat(48), url: origin, httpOnly: true };
    const page = await openInChromium("about:blank");
    await page.context().addCookies([cookie]);
    await page.goto(origin);
    await expectAccessible("no link", page.getByRole("alert").getByText("Open the whole link"));
    expect(await page.context().cookies()).toEqual([]);

    await page.goto(link);
    await promptIn(nodes(page));
    await page.goto("about:blank");
    await page.goto(`${origin}/#key=made-up`);
    await promptIn(nodes(page));
  });

  test("also lets in a page that may not sign, as on plain HTTP beyond loopback", async () => {
    const sandbox = newSandbox();
    const page = await openInChromium("about:blank");
    await page.addInitScript(
      "delete Crypto.prototype.subtle; Object.defineProperty(window, 'isSecureContext', { value: false })",
    );
    await page.goto((await sandbox.serve()).link);
    await promptIn(nodes(page));
    await page.reload();
    await promptIn(nodes(page));
    await sandbox.json("serve", "--rotate");
    await page.getByText("This link no longer works").waitFor();
  });
});
