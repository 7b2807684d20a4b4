import type { Locator } from "playwright-core";
import { expect, test } from "vitest";
import { describeIn, EDITIONS, openInChromium } from "../support/windows.ts";
import { startApp } from "./app.ts";
import {
  boxOf,
  button,
  detail,
  enter,
  eventually,
  inboxRow,
  linesOf,
  nodes,
  placeOf,
  promptIn,
} from "./screen.ts";

const channels = (colour: string) => (colour.match(/\d+/g) ?? []).slice(0, 3).map(Number);
const styleOf = (element: Locator, property: string) =>
  element.evaluate((each, property) => getComputedStyle(each).getPropertyValue(property), property);

const ASK_BACKGROUND = `(stty raw -echo; printf '\\033]11;?\\033\\\\'; head -c 25 | tr -d '\\033'; stty sane)`;

for (const edition of EDITIONS) {
  describeIn(edition, "how a terminal looks", () => {
    test("programs learn its background, reverse video is readable, and emoji take tmux's cells", async () => {
      const { page, sandbox } = await startApp(edition);
      const terminal = nodes(page);
      for (const colorScheme of ["dark", "light"] as const) {
        await page.emulateMedia({ colorScheme });
        await promptIn(terminal);
        const [name] = await sandbox.sessionNames();
        await eventually(() => sandbox.format(name, "#{@moorage-scheme}")).toBe(colorScheme);
        await enter(terminal, `clear; ${ASK_BACKGROUND}; echo ${colorScheme}`);
        await placeOf(terminal, `\\${colorScheme}`);
        const told = /rgb:(..)..\/(..)..\/(..)/.exec((await linesOf(terminal)).join(""))?.slice(1) ?? [];
        const real = channels(await styleOf(terminal.locator(".node"), "background-color"));
        expect(told.map((hex, each) => Math.abs(Number.parseInt(hex, 16) - real[each]) <= 2)).toEqual([
          true,
          true,
          true,
        ]);
        expect(await terminal.locator('.xterm-rows [style*="background"]').count()).toBe(0);
      }

      await enter(terminal, "clear; printf '\\033[7m%s\\033[m\\n' reversed$((1 + 1))");
      expect(await styleOf(terminal.getByText("reversed2"), "color")).toBe("rgb(255, 255, 255)");

      await enter(terminal, "clear; printf '\\033[38;2;0;0;0m%s\\033[m\\n' black$((1 + 1))");
      await placeOf(terminal, "black2");
      await page.emulateMedia({ colorScheme: "dark" });
      const brightness = async () => channels(await styleOf(terminal.getByText("black2"), "color"))[0];
      await eventually(brightness).toBeGreaterThan(90);

      const isModern = !/^3\.[123]\D?$/.test(
        await sandbox.format((await sandbox.sessionNames())[0], "#{version}"),
      );
      // The first bar follows the emoji, and tmux puts the second under it by its own count.
      for (const emoji of ["🫠", "⚠️", "🇩🇪", ...(isModern ? ["👍🏽", "👨‍👩‍👧"] : [])]) {
        await enter(terminal, `clear; printf '${emoji}\\033[1m|\\033[B\\b!\\033[m\\n'`);
        const [upper, lower] = ["|", "!"].map((text) => terminal.locator(".xterm-bold", { hasText: text }));
        await eventually(async () => (await linesOf(terminal)).slice(0, 2).join("").replaceAll(" ", "")).toBe(
          `${emoji}|!`,
        );
        await page.reload();
        await lower.waitFor();
        expect((await boxOf(upper)).x, emoji).toBeCloseTo((await boxOf(lower)).x, -0.7);
      }
    });

    test("a phone and a desktop can both read it, and whichever is used has its own size", async () => {
      const { page: desktop, sandbox } = await startApp(edition);
      const terminal = nodes(desktop);
      const question = "Do you want to delete every file in this folder, and go on? [y/N]";
      await enter(terminal, `clear; echo '${question}'`);
      await eventually(async () => (await linesOf(terminal))[0]).toBe(question);
      const [name] = await sandbox.sessionNames();
      const columns = async () => Number(await sandbox.format(name, "#{window_width}"));
      const wide = await columns();

      const { link } = await sandbox.serve();
      const phone = await openInChromium(link, {
        viewport: { width: 390, height: 780 },
        isMobile: true,
        hasTouch: true,
      });
      const small = phone.locator(".phone-terminal");
      await button(phone.getByRole("navigation"), "Inbox").tap();
      await inboxRow(phone, "Terminal 1").tap();
      await button(detail(phone), "Terminal").tap();
      await promptIn(small);
      await eventually(columns).toBeLessThan(wide - 20);
      await enter(small, `clear; echo '${question}' again`);
      async function bothCanRead(text: string) {
        for (const each of [small, terminal]) {
          await eventually(async () => (await linesOf(each)).join("").replaceAll(" ", "")).toBe(
            `${text}$`.replaceAll(" ", ""),
          );
          const [screen, host] = [
            await boxOf(each.locator(".xterm-screen")),
            await boxOf(each.locator(".terminal-host")),
          ];
          expect([screen.width <= host.width, screen.height <= host.height]).toEqual([true, true]);
        }
      }
      await bothCanRead(`${question} again`);

      await enter(terminal, `clear; echo '${question}' wide`);
      await eventually(columns).toBe(wide);
      await bothCanRead(`${question} wide`);
      await button(phone, "Tab").tap();
      await eventually(columns).toBeLessThan(wide);
      await phone.close();
      await eventually(columns).toBe(wide);
    });
  });
}
