import { existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect } from "vitest";
import { quote } from "../../src/core/support/programs.ts";
import { AS_LAUNCHD_JOB, NO_LAUNCHD_JOB } from "../../src/core/tmux/launchd-job.ts";
import { test } from "../support/fixture.ts";
import { describeWith, programs } from "../support/programs.ts";
import type { Sandbox } from "../support/sandbox.ts";

/** Starts a plist's program as launchd would: apart from the caller, with its own variables and limits. */
const START = `words=$(tr -d '\\n' <"$3" | sed 's|.*<array>||; s|</array>.*||; s|</*string>| |g')
  echo "1 0" >state
  (ulimit -S -n 256; umask 022; env -i OF_LAUNCHD=1 $words; echo "- $?" >ended; mv ended state) </dev/null >/dev/null 2>&1 &`;

function installLaunchctl(box: Sandbox, { session = "Aqua", bootstrap = START } = {}) {
  box.program(
    "launchctl",
    `cd ${box.root}; echo "$*" >>calls
    case $1 in
      managername) echo ${session};;
      bootstrap) cp "$3" job.plist; ${bootstrap}
        ;;
      list) echo "- 0 another.job"; echo "$(cat state) $(grep -o 'app\\.moorage[^<]*' job.plist)";;
    esac`,
  );
}

describeWith(["tmux", "dash"], "a launchd job", () => {
  test.for([
    ["starts the server of the first session", START],
    ["that launchd refuses leaves the server to start plainly", "exit 5"],
  ])("%s", async ([, bootstrap], { box }) => {
    installLaunchctl(box, { bootstrap });
    const names = [(await box.json("new")).name, (await box.json("new")).name];
    expect((await box.sessionNames()).sort()).toEqual(names.sort());
    expect(readFileSync(join(box.root, "calls"), "utf8").match(/^bootstrap/gm)).toHaveLength(1);
    expect(existsSync(join(box.root, "state"))).toBe(bootstrap === START);
  });

  describe.for([
    ["dash", programs.dash.path ?? ""],
    ["bash", "/bin/bash"],
  ])("asked for by %s", ([, shell]) => {
    function asJob(box: Sandbox, command: string[], before = "") {
      const sh = join(box.root, "system/sh");
      mkdirSync(dirname(sh));
      symlinkSync(shell, sh);
      const input = `${AS_LAUNCHD_JOB.replaceAll("/bin/sh", sh)}\n${before}\nas_launchd_job ${quote(...command)}\nexit $?\n`;
      return box.run(sh, ["-s"], { input });
    }
    const read = (box: Sandbox, file: string) => readFileSync(join(box.root, file), "utf8");

    test("starts a tmux server that is not throttled, and leaves no file", async ({ box }) => {
      installLaunchctl(box);
      const start = ["tmux", "-L", "node-terminal", "-f", "/dev/null", "new-session", "-d", "-s", "nt-a"];
      expect(await asJob(box, start)).toEqual({ status: 0, stdout: "", stderr: "" });
      expect(await box.sessionNames()).toEqual(["nt-a"]);
      expect(read(box, "job.plist")).toContain("<key>ProcessType</key><string>Interactive</string>");
      expect(read(box, "job.plist")).toContain("<key>AbandonProcessGroup</key><true/>");
      const [, domain, plist] = /^bootstrap (\S+) (.*)$/m.exec(read(box, "calls"));
      expect([domain, existsSync(dirname(plist))]).toEqual([`gui/${process.getuid()}`, false]);
      expect(read(box, "calls")).not.toContain("bootout");
    });

    test("has the caller's words, variables and limits, and gives back its answer", async ({ box }) => {
      installLaunchctl(box);
      const awkward = `a  'b' "c" $(d) \`e\` \\ <&> é世\n`;
      box.env.AWKWARD = awkward;
      const script = `printf '[%s]' "$@" "$AWKWARD" "$OF_LAUNCHD$MOORAGE_WORD_1" "$(ulimit -n)" "$(umask)"; echo no >&2; exit 3`;
      expect(
        await asJob(box, ["sh", "-c", script, "sh", awkward, ""], "ulimit -S -n 900; umask 027"),
      ).toEqual({
        status: 3,
        stdout: `[${awkward}][][${awkward}][][900][0027]`,
        stderr: "no\n",
      });
    });

    test.for([
      ["outside the desktop's session", { session: "Background" }],
      ["when launchd refuses", { bootstrap: "exit 5" }],
      ["when launchd starts nothing", { bootstrap: ":" }],
    ])("runs nothing %s, and says so", async ([, launchd], { box }) => {
      installLaunchctl(box, launchd);
      const ran = join(box.root, "ran");
      expect((await asJob(box, ["touch", ran])).status).toBe(NO_LAUNCHD_JOB);
      expect(existsSync(ran)).toBe(false);
    });

    test("that starts after the caller has given up runs nothing", async ({ box }) => {
      installLaunchctl(box, { bootstrap: `cp "\${3%/*}/run" late` });
      const ran = join(box.root, "ran");
      expect((await asJob(box, ["touch", ran])).status).toBe(NO_LAUNCHD_JOB);
      await box.run(shell, [join(box.root, "late")]);
      expect(existsSync(ran)).toBe(false);
    });
  });
});
