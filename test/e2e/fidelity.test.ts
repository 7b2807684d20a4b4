import { expect, test } from "vitest";
import { describeIn, launch } from "../support/windows.ts";
import { newSandbox, startApp } from "./app.ts";
import {
  boxOf,
  button,
  enter,
  eventually,
  keyboardIn,
  linesOf,
  nodes,
  nodeTitled,
  recordInput,
} from "./screen.ts";

describeIn("chromium", "what passes through a terminal", () => {
  test("every control key, Esc, Alt, a dead key and an input method reach the program", async () => {
    const { page, sandbox } = await startApp("chromium");
    const typed = await recordInput(sandbox, nodes(page));
    const letters = [..."abcdefghijklmnopqrstuvwxyz"];
    for (const letter of letters) await page.keyboard.press(`Control+${letter}`);
    for (const key of ["Alt+b", "Shift+Tab", "Control+Shift+_", "Control+ArrowLeft", "F6", "Escape"])
      await page.keyboard.press(key);
    const controls = letters.map((_, index) => String.fromCharCode(index + 1)).join("");
    const keys = `${controls}\x1bb\x1b[Z\x1f\x1b[1;5D\x1b[17~\x1b`;
    await eventually(typed).toBe(keys);

    const browser = await page.context().newCDPSession(page);
    let composed = "";
    for (const [unfinished, text] of [
      ["´", "é"],
      ["せかい", "世界"],
    ]) {
      const end = unfinished.length;
      await browser.send("Input.imeSetComposition", {
        text: unfinished,
        selectionStart: end,
        selectionEnd: end,
      });
      await page.locator(".composition-view").getByText(unfinished).waitFor();
      await browser.send("Input.insertText", { text });
      composed += text;
      await eventually(typed).toBe(keys + composed);
    }
  });

  test("with no LANG, wide text and true colour are intact, and tmux is out of sight", async () => {
    const sandbox = newSandbox();
    delete sandbox.env.LANG;
    const { page } = await launch("chromium", sandbox);
    const terminal = nodes(page);
    const bar = "\\033[38;2;255;170;1m|\\033[0m";
    await enter(terminal, `clear; locale charmap; printf '✻ héllo 世界 🚀${bar}\\n123456789012345${bar}\\n'`);
    await eventually(async () => (await linesOf(terminal)).filter(Boolean)).toEqual([
      "UTF-8",
      "✻ héllo 世界 🚀|",
      "123456789012345|",
      "$",
    ]);

    const bars = terminal.locator(".xterm-rows span", { hasText: /^\|$/ });
    expect((await boxOf(bars.first())).x).toBeCloseTo((await boxOf(bars.last())).x, -0.5);
    await page.emulateMedia({ colorScheme: "dark" });
    await eventually(() => bars.first().evaluate((bar) => getComputedStyle(bar).color)).toBe(
      "rgb(255, 170, 1)",
    );
  });

  test("a click is reported at its own cell at every zoom", async () => {
    const { page, sandbox } = await startApp("chromium");
    const typed = await recordInput(sandbox, nodes(page), "\\033[?1000h\\033[?1006h");
    const [name = ""] = await sandbox.sessionNames();
    const [columns, rows] = (await sandbox.format(name, "#{pane_width} #{pane_height}"))
      .split(" ")
      .map(Number);
    for (const [press, times, column, row] of [
      ["Zoom in", 2, 70, 20],
      ["Zoom out", 2, 61, 18],
      ["Zoom out", 4, 77, 19],
    ] as const) {
      await button(page, press).click({ clickCount: times });
      const { x, y, width, height } = await boxOf(page.locator(".xterm-screen"));
      await page.mouse.click(x + ((column - 0.5) * width) / columns, y + ((row - 0.5) * height) / rows);
      await eventually(typed).toContain(`\x1b[<0;${column};${row}M`);
    }
    await button(page, /^48%/).waitFor();
  });

  test("a program writes the clipboard and cannot read it, and dropped text is a paste", async () => {
    const app = await startApp("chromium");
    const { page, sandbox } = app;
    await enter(nodes(page), `printf '\\033]52;c;%s\\a' "$(printf 'héllo 世界' | base64)"`);
    await eventually(app.readClipboard).toBe("héllo 世界");

    await app.writeClipboard("a secret");
    const typed = await recordInput(sandbox, nodes(page), "\\033]52;c;?\\a");
    const dataTransfer = await page.evaluateHandle(() => new DataTransfer());
    await dataTransfer.evaluate((dragged) => dragged.setData("text/plain", "dropped"));
    await page.locator(".xterm").dispatchEvent("drop", { dataTransfer });
    await eventually(typed).toContain("dropped");
    for (const text of ["a secret", "héllo 世界"])
      expect(typed()).not.toContain(Buffer.from(text).toString("base64"));
  });

  test("a flood leaves its neighbour usable, and out of view it goes on with no pty", async () => {
    const { page, sandbox } = await startApp("chromium");
    const quiet = nodes(page).first();
    await keyboardIn(quiet);
    const { name } = await sandbox.json("new", "--title", "flood", "--", "yes");
    const flood = nodeTitled(page, "flood");
    await eventually(() => linesOf(flood)).toContain("y");
    await enter(quiet, "echo calm-$((1 + 1))");
    await eventually(() => linesOf(quiet)).toContain("calm-2");

    await page.mouse.move(5, 300);
    await page.mouse.wheel(0, 3000);
    await eventually(() => sandbox.format(name, "#{session_attached}")).toBe("0");
    expect(await page.locator(".xterm").count()).toBe(0);
    await sandbox.tmux("node-terminal", "send-keys", "-t", `=${name}:`, "C-c");
    await eventually(async () => (await sandbox.screen(name)).trimEnd().at(-1)).toBe("$");
    await sandbox.type(name, "echo over-$((1 + 1))");
    await page.mouse.wheel(0, -3000);
    await eventually(() => linesOf(flood)).toContain("over-2");
    await keyboardIn(quiet);
  });
});
