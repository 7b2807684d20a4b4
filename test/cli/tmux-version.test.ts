import { expect } from "vitest";
import { test } from "../support/fixture.ts";
import { describeWith, programs } from "../support/programs.ts";

describeWith(["tmux"], "tmux's version", () => {
  test("doctor names the one in use", async ({ box }) => {
    const version = process.env.MOORAGE_TEST_TMUX ?? "";
    expect((await box.json("doctor")).checks).toContainEqual(
      expect.objectContaining({
        name: "tmux",
        status: "ok",
        detail: expect.stringContaining(`tmux ${version}`),
      }),
    );
  });

  test.for(["1.8", "2.9a", "3.0a"])("%s is refused, and nothing is started", async (version, { box }) => {
    box.program("tmux", `[ "$1" = -V ] && echo tmux ${version} || exec ${programs.tmux.path} "$@"`);
    const refusal = `tmux ${version} is too old: Moorage needs tmux 3.1 or later.`;
    expect(await box.moorage("new")).toMatchObject({ status: 1, stderr: `moorage: ${refusal}\n` });
    expect((await box.json("doctor")).checks).toContainEqual(
      expect.objectContaining({ name: "tmux", status: "broken", detail: expect.stringContaining(refusal) }),
    );
    expect(await box.sessionNames()).toEqual([]);
  });
});
