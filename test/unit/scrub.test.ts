import { expect, test } from "vitest";
import { scrub, whyUnreached } from "../../src/core/self-test/scrub.ts";

const known = {
  folders: ["/tmp/moorage-self-test-1", "/private/tmp/moorage-self-test-1"],
  homes: ["/Users/Some One", "/"],
  names: ["someone", "the.laptop", ""],
};

test.for([
  ["cannot open /private/tmp/moorage-self-test-1/start", "cannot open <test folder>/start"],
  ["/Users/Some One/work/a.txt: denied", "<path>: denied"],
  ["see ~/.ssh/key and '/srv/client-a/x'", "see <path> and '<path>'"],
  ["other@localhost:22 hung up", "<login> hung up"],
  ["no answer from 127.0.0.1 or ::1", "no answer from <address> or <address>"],
  ["Someone on THE.LAPTOP", "<name> on <name>"],
])("%s becomes %s", ([text, scrubbed]) => expect(scrub(text, known)).toBe(scrubbed));

test.for([
  "/proc/meminfo does not give MemTotal, says /bin/sh.",
  "Moorage 0.1.0, Linux 5.15.167.4-microsoft-standard-WSL2 x86_64, tmux 3.3a, bash.",
  "Moorage reads 22.2 GB of 23.5 GB available; /proc says 22.2 GB.",
])("%s is left whole", (text) => expect(scrub(text, known)).toBe(text));

test("of a failed login only a known cause is kept", () => {
  expect(whyUnreached("Welcome to the laptop. Permission denied (publickey).")).toBe(
    "The machine could not be reached (Permission denied).",
  );
  expect(whyUnreached("Welcome to the laptop.")).toBe("The machine could not be reached.");
});
