import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { expect } from "vitest";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";
import { MB, MOORAGE, type Sandbox } from "../support/sandbox.ts";
import { installStandIns, ready, tell } from "../support/stand-ins.ts";

const DISK_BYTES = 4 * MB;
const mayMount = spawnSync("unshare", ["-m", "mount", "-t", "tmpfs", "tmpfs", "/tmp"]).status === 0;

/** Puts the profile on a small disk, which only the commands that are run through the result can see. */
async function smallDisk(box: Sandbox) {
  mkdirSync(box.profile);
  const mount = `mount -t tmpfs -o size=${DISK_BYTES},mode=700 tmpfs "$0" && echo mounted && exec cat`;
  const holder = box.spawn("unshare", ["-m", "sh", "-c", mount, box.profile]);
  await once(holder.stdout, "data");
  const inside = ["-m", "-t", String(holder.pid), `--wd=${box.home}`, process.execPath, MOORAGE];
  const filler = `/proc/${holder.pid}/root${box.profile}/filler`;
  return {
    json: async (...args: string[]) =>
      JSON.parse((await box.run("nsenter", [...inside, "--json", ...args])).stdout),
    supervise: () => once(box.spawn("nsenter", [...inside, "serve"]).stdout, "data"),
    fill: () => expect(() => writeFileSync(filler, Buffer.alloc(DISK_BYTES))).toThrow("ENOSPC"),
    makeRoom: () => rmSync(filler),
  };
}

describeWith(["tmux"], "a full disk", () => {
  test.for(["a supervisor", "no supervisor"])(
    "with %s, sleep refuses and ends nothing, and a person's kill goes ahead with a warning",
    async (mode, { box, skip }) => {
      skip(!mayMount, "mounting a small disk needs Linux and the right to `unshare -m`, as root has");
      installStandIns(box);
      const disk = await smallDisk(box);
      if (mode === "a supervisor") await disk.supervise();
      const { name: agent } = await disk.json("new", "--cwd", box.home, "--", "claude");
      const { name: shell } = await disk.json("new", "--cwd", box.home);
      const id = await ready(box, agent);
      await tell(box, agent, ["hello", "done"]);

      disk.fill();
      expect((await disk.json("ls")).sessions).toMatchObject([{ claim: "node" }, { claim: "node" }]);
      expect(await disk.json("sleep", agent)).toEqual({
        ok: false,
        reason: expect.stringContaining("disk is full"),
      });
      await tell(box, agent, ["still here", "done"]);

      expect(await disk.json("kill", shell, "--yes")).toMatchObject({
        ok: true,
        warnings: [expect.stringContaining("could not be written down")],
      });
      expect(await box.sessionNames()).toEqual([agent]);

      disk.makeRoom();
      expect(await disk.json("sleep", agent)).toMatchObject({ ok: true });
      expect(await disk.json("wake", agent)).toMatchObject({ ok: true });
      await expect.poll(() => box.screen(agent)).toContain(`ready ${id} with 2 earlier turns`);
    },
  );
});
