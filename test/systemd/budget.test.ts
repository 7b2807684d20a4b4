import { expect } from "vitest";
import { quote } from "../../src/core/support/programs.ts";
import { STAND_IN } from "../support/stand-ins.ts";
import { MOORAGE_THERE, test } from "./guest.ts";

const AGENTS = 16;

test("with default settings, twice the work that fits in memory and swap is done with no kill for memory", {
  timeout: 3000_000,
}, async ({ guest }) => {
  const { root, user, locally } = guest;
  const kills = () => root("grep '^oom_kill ' /proc/vmstat");
  const kilobytes = Number(
    await root("awk '/^(MemTotal|SwapTotal)/ { sum += $2 } END { print sum }' /proc/meminfo"),
  );
  const megabytes = Math.ceil((2 * kilobytes) / 1024 / AGENTS);
  const before = await kills();
  await root(`loginctl enable-linger ${user.name}`);
  // Swap may be compressed, and would then hold any amount of one byte.
  const standIn = STAND_IN.replace("kind?.open?.();", 'require("node:crypto").randomFillSync(held);\n$&');
  await user.run(`mkdir bin; printf %s ${quote(standIn)} >bin/claude; chmod +x bin/claude
    systemd-run --user -q -E PATH="$PATH" ${MOORAGE_THERE} daemon`);
  await expect.poll(() => user.run("find ~/.local/share/moorage -type s || :")).toContain("supervisor.sock");

  const names: string[] = [];
  for (let n = 0; n < AGENTS; n++)
    names.push(
      (await locally.json("new", "--prompt", `quickly ${n}`, "--", "claude", "--hold", `${megabytes}`)).name,
    );
  for (const turn of ["quickly", "quickly again"]) {
    if (turn !== "quickly")
      for (const [n, name] of names.entries()) await locally.json("send", name, `${turn} ${n}`);
    const { sessions } = await locally.json("wait", ...names);
    expect(sessions).toMatchObject(names.map(() => ({ outcome: "finished" })));
    for (const [n, name] of names.entries())
      expect((await locally.json("read", name)).reply).toBe(`The reply to ${turn} ${n}.`);
  }
  const { awake, asleep, limitBytes } = await locally.json("budget");
  console.log(
    `${AGENTS} agents of ${megabytes} MB: ${awake} awake and ${asleep} asleep, in ${limitBytes} bytes.`,
  );
  expect([await kills(), asleep > AGENTS / 2]).toEqual([before, true]);
});
