import { existsSync, readFileSync } from "node:fs";
import { hostname, userInfo } from "node:os";
import { join } from "node:path";
import { expect } from "vitest";
import type { Check } from "../../src/protocol/operations/machines.ts";
import { onPath } from "./on-path.ts";
import type { Sandbox } from "./sandbox.ts";

export const CHECKS = [
  ...["private sockets", "machine memory", "session memory", "port", "agent", "terminal", "turns", "sleep"],
  ...["wake", "pause", "Ctrl+Z", "escaped job", "bystander", "clearing up"],
];

/** A busy test machine must not count as a failure. One test keeps to the default limit. */
export const PATIENT_SECONDS = 150;
export const SLOW = { timeout: 180_000 };

export const named = (checks: Check[], wanted: Check["status"]): string[] =>
  checks.filter(({ status }) => status === wanted).map(({ name }) => name);

export const detailOf = (checks: Check[], wanted: string) =>
  checks.find(({ name }) => name === wanted)?.detail;

export function expectPassed(checks: Check[]): void {
  expect(checks.filter(({ status }) => status !== "ok")).toEqual([]);
  expect(named(checks, "ok")).toEqual(CHECKS);
}

export function expectNothingPrivate(checks: Check[], ...more: string[]): void {
  const text = checks.map(({ detail }) => detail).join("\n");
  for (const word of ["/tmp/", "127.0.0.1", ...more]) expect(text).not.toContain(word);
  for (const name of [userInfo().username, hostname()]) expect(text.split(/[^\w.-]+/)).not.toContain(name);
}

/** Notes the private folders that self-tests make in a sandbox. They lie in /tmp, among those of other tests. */
export function watchStages(box: Sandbox) {
  const log = join(box.root, "stages");
  box.write("stages", "");
  box.program(
    "mkdir",
    `case $1 in /tmp/moorage-self-test-*) echo "$1" >>${log};; esac; exec ${onPath("mkdir")} "$@"`,
  );
  const folders = () => readFileSync(log, "utf8").split("\n").filter(Boolean);
  return {
    /** Whether a stand-in has written that file. */
    has: (file: string) => folders().some((folder) => existsSync(join(folder, file))),
    /** The folders, and the processes that name one in their arguments or their environment. */
    async leftovers(): Promise<string[]> {
      expect(folders()).not.toEqual([]);
      const { stdout } = await box.run("/bin/ps", process.platform === "darwin" ? ["-AEww"] : ["axeww"]);
      const processes = stdout
        .split("\n")
        .filter((line) => folders().some((folder) => line.includes(folder)));
      return [...folders().filter(existsSync), ...processes];
    },
  };
}
