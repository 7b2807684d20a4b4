import { rmSync } from "node:fs";
import { dirname } from "node:path";
import { expect, vi } from "vitest";
import { superviseHere } from "../support/client.ts";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";
import { REMOTE, startSshd } from "../support/sshd.ts";

describeWith(["tmux", "sshd"], "the look of every second at an SSH machine", () => {
  test("notices each change, and lists nothing at rest", async ({ box }) => {
    const { far, machine } = await startSshd(box);
    const window = await superviseHere(box);
    await window.call("machine.find", { destination: "far" });
    await window.sweep(machine);
    const { tracker, observer, machine: reached } = window.core.machines.get(machine);
    const listSockets = vi.spyOn(reached, "listSockets");
    async function look() {
      listSockets.mockClear();
      await tracker.tick();
      return { listing: observer.listings[REMOTE], isAtRest: listSockets.mock.calls.length === 0 };
    }
    const restsAt = (listing: object) => expect.poll(look).toMatchObject({ listing, isAtRest: true });
    await restsAt({ ok: true, serverPid: null });

    const broken = far.program("tmux", "echo 'a library is missing' >&2; exit 127");
    await expect.poll(look).toMatchObject({ listing: { reason: expect.stringContaining("library") } });
    rmSync(broken);
    await restsAt({ ok: true, serverPid: null });

    await far.tmux(REMOTE, "start-server", ";", "set-option", "-s", "exit-empty", "off");
    await restsAt({ serverPid: expect.any(Number), sessions: [] });

    const folder = dirname(far.write("home/größe\t日本/file", ""));
    await far.tmux(REMOTE, "new-session", "-d", "-s", "nt-a", "-c", folder, "cat");
    await restsAt({ sessions: [{ name: "nt-a", panes: [{ folder: folder.replace("\t", "_") }] }] });

    const title = `✳ é ${"long ".repeat(100)}end`;
    await far.tmux(REMOTE, "select-pane", "-t", "=nt-a:", "-T", title);
    await restsAt({ sessions: [{ panes: [{ title }] }] });

    await far.tmux(REMOTE, "rename-session", "-t", "=nt-a", "nt-b");
    await restsAt({ sessions: [{ name: "nt-b" }] });
  });
});
