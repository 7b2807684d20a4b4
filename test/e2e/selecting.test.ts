import type { Locator } from "playwright-core";
import { expect, test } from "vitest";
import { describeWith } from "../support/programs.ts";
import { describeIn, EDITIONS, openInVisibleChromium } from "../support/windows.ts";
import { newSandbox, startApp } from "./app.ts";
import { button, cellOf, drag, enter, eventually, linesOf, nodes, placeOf, recordInput } from "./screen.ts";

const numbers = (from: number, to: number) => Array.from({ length: to - from + 1 }, (_, each) => from + each);

/** From where one text begins to where another ends. */
async function dragOver(terminal: Locator, first: string, last = first, beforePx = 0) {
  const [start, end] = [await placeOf(terminal, first), await placeOf(terminal, last)];
  const [from, to] = [
    await cellOf(terminal, start.column, start.row),
    await cellOf(terminal, end.column + last.length - 0.3, end.row),
  ];
  await drag(
    terminal.page(),
    { ...from, x: from.x + 1 - beforePx },
    { x: to.x - from.x + beforePx - 1, y: to.y - from.y },
  );
}

async function pointAt(terminal: Locator, text: string) {
  const { column, row } = await placeOf(terminal, text);
  const { x, y } = await cellOf(terminal, column + 0.2, row);
  await terminal.page().mouse.move(x, y);
  return { x, y };
}

async function middleClickPastes(terminal: Locator, word: string) {
  const page = terminal.page();
  await dragOver(terminal, word);
  await page.keyboard.type("echo pasted-");
  const { x, y } = await pointAt(terminal, "echo pasted-");
  await page.mouse.click(x, y + 60, { button: "middle" });
  await placeOf(terminal, `pasted-${word}`);
}

if (process.platform === "linux")
  describeWith(["tmux", "chromium", "Xvfb"], "selecting, in chromium with a display", () => {
    test("a middle click pastes what was selected last", async () => {
      const sandbox = newSandbox();
      const terminal = nodes(await openInVisibleChromium((await sandbox.serve()).link, sandbox));
      await enter(terminal, "clear; echo word$((6 * 7))");
      await middleClickPastes(terminal, "word42");
    });
  });

for (const edition of EDITIONS) {
  describeIn(edition, "selecting", () => {
    test("copies what is shown: by drag, word and line, from the margin, and after a redraw", async () => {
      const { page, readClipboard, sandbox } = await startApp(edition);
      const terminal = nodes(page);
      const long = `begin ${"wrapped ".repeat(20)}finish`;
      await enter(terminal, `clear; printf '%s\\n' 'fc1f45c Mend it   ' 'see src/a-b.ts now' '${long}'`);
      await eventually(async () => (await linesOf(terminal))[0]).toBe("fc1f45c Mend it");

      await dragOver(terminal, "fc1f45c");
      await eventually(readClipboard).toBe("fc1f45c");
      await dragOver(terminal, "fc1f45c", "see", 5);
      await eventually(readClipboard).toBe("fc1f45c Mend it\nsee");
      const word = await pointAt(terminal, "a-b");
      await page.mouse.dblclick(word.x, word.y);
      await eventually(readClipboard).toBe("src/a-b.ts");

      await page.reload();
      const line = await pointAt(terminal, "finish");
      await page.mouse.click(line.x, line.y, { clickCount: 3 });
      await eventually(readClipboard).toBe(long);
      const [name] = await sandbox.sessionNames();
      expect(await sandbox.format(name, "#{pane_in_mode}")).toBe("0");
      if (process.platform === "linux" && edition === "electron") await middleClickPastes(terminal, "Mend");
    });

    test("lets the output go on, stays on its text, and reaches into history", async () => {
      const { page, readClipboard, sandbox } = await startApp(edition);
      const terminal = nodes(page);
      await enter(terminal, "clear; mkfifo ~/more; seq -f 'n%g.' 2000; cat ~/more; cat ~/more");
      const print = (text: string) => sandbox.run("sh", ["-c", 'printf "$0" > ~/more', text]);
      await pointAt(terminal, "n1998.");
      await page.mouse.down();
      await print("one\\ntwo\\nthree\\n");
      const end = await placeOf(terminal, "three");
      const { x, y } = await cellOf(terminal, 3, end.row - 2);
      await page.mouse.move(x, y, { steps: 2 });
      await page.mouse.up();
      await eventually(readClipboard).toBe("n1998.\nn1999.\nn2000.\none");
      await print("four\\n");
      await placeOf(terminal, "four");

      const start = await pointAt(terminal, "n2000.");
      await page.mouse.down();
      await page.mouse.move(start.x, (await cellOf(terminal, 0, 0)).y - 70, { steps: 4 });
      const top = async () => Number(/\d+/.exec((await linesOf(terminal))[0] ?? "")?.[0]);
      await eventually(top).toBeLessThan(1500);
      await page.mouse.up();
      await eventually(async () => (await readClipboard()).split("\n").length).toBeGreaterThan(500);
      const copied = (await readClipboard()).trimEnd().split("\n");
      expect(copied).toEqual(numbers(2000 - copied.length, 1999).map((each) => `n${each}.`));
      await button(page, "Latest").click();
      await placeOf(terminal, "four");
    });

    test("stays within a pane, and leaves the mouse to a program that has asked for it", async () => {
      const { page, readClipboard, sandbox } = await startApp(edition);
      const terminal = nodes(page);
      await enter(
        terminal,
        "clear; tmux split-window -h 'echo right1; echo right2; cat'; clear; echo left1; echo left2",
      );
      await eventually(async () => (await linesOf(terminal))[1]).toMatch(/^left2 .*right2$/);
      const [from, to] = [await pointAt(terminal, "left1"), await cellOf(terminal, 5, 1)];
      await page.mouse.down();
      await page.mouse.move(to.x, to.y, { steps: 3 });
      await button(page, "Latest").waitFor();
      await page.locator(".terminal-history .xterm-selection div").first().waitFor();
      await page.mouse.up();
      await eventually(readClipboard).toBe("left1\nleft2");
      await button(page, "Latest").waitFor({ state: "detached" });

      await page.mouse.click(from.x, from.y, { clickCount: 3 });
      await eventually(readClipboard).toBe("left1");
      await page.keyboard.press("Control+Shift+F");
      await page.keyboard.type("right2");
      await page.getByText("1 of 1").waitFor();
      await page.keyboard.press("Escape");

      // A press has made its pane the one that is typed into.
      const typed = await recordInput(sandbox, terminal, "\\033[2J\\033[Hmine\\n\\r\\033[?1002h\\033[?1006h");
      await drag(page, from, { x: (await cellOf(terminal, 3.5, 0)).x - from.x, y: 0 });
      await eventually(typed).toMatch(/^.\[<0;1;1M.*\[<32;4;1M.\[<0;4;1m$/);
      await page.mouse.wheel(0, -120);
      await eventually(typed).toMatch(/m.\[<64;4;1M$/);
      expect(await readClipboard()).toBe("left1");
      await page.keyboard.down("Shift");
      await dragOver(terminal, "mine");
      await page.keyboard.up("Shift");
      await eventually(readClipboard).toBe("mine");
    });
  });
}
