import { once } from "node:events";
import { expect } from "vitest";
import { test } from "../support/fixture.ts";
import { describeWith } from "../support/programs.ts";
import { MOORAGE, type Sandbox } from "../support/sandbox.ts";
import { mayMount, smallDisk } from "../support/small-disk.ts";
import { installStandIns, ready, tell } from "../support/stand-ins.ts";

async function profileOnSmallDisk(box: Sandbox) {
  const disk = await smallDisk(box, box.profile);
  const moorage = [...disk.inside, process.execPath, MOORAGE];
  return {
    ...disk,
    json: async (...args: string[]) =>
      JSON.parse((await box.run("nsenter", [...moorage, "--json", ...args])).stdout),
    supervise: () => once(box.spawn("nsenter", [...moorage, "serve"]).stdout, "data"),
  };
}

describeWith(["tmux"], "a full disk", () => {
  test.for(["a supervisor", "no supervisor"])(
    "with %s, sleep refuses and ends nothing, and a person's kill goes ahead with a warning",
    async (mode, { box, skip }) => {
      skip(!mayMount, "mounting a small disk needs Linux and the right to `unshare -m`, as root has");
      installStandIns(box);
      const disk = await profileOnSmallDisk(box);
      if (mode === "a supervisor") await disk.supervise();
      const { name: agent } = await disk.json("new", "--cwd", box.home, "--", "claude");
      const { name: shell } = await disk.json("new", "--cwd", box.home);
      const id = await ready(box, agent);
      await tell(box, agent, ["hello", "done"]);

      disk.fill();
      expect((await disk.json("ls")).sessions).toMatchObject([{ claim: "node" }, { claim: "node" }]);
      expect((await disk.json("doctor")).reason).toContain("is on a disk that is full");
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
