import { readdirSync, readFileSync } from "node:fs";
import type { Sandbox } from "./sandbox.ts";

/** A process may go at any moment. */
function unlessGone<Value>(read: () => Value, otherwise: Value): Value {
  try {
    return read();
  } catch {
    return otherwise;
  }
}

const read = (pid: number, file: string) =>
  unlessGone(() => readFileSync(`/proc/${pid}/${file}`, "latin1"), "");
const field = (pid: number, name: string) =>
  new RegExp(`^${name}:\\s*(.*)`, "m").exec(read(pid, "status"))?.[1] ?? "";
const pidNamespaces = (pid: number) => field(pid, "NSpid").split(/\s+/).length;

/** By its threads, since a confined renderer can keep the command line of its zygote. */
const isRenderer = (pid: number) =>
  unlessGone(() => readdirSync(`/proc/${pid}/task`), []).some(
    (thread) => read(pid, `task/${thread}/comm`) === "Compositor\n",
  );

/** For each renderer that a test started, whether it has a seccomp filter and a pid namespace of Chromium's. */
export const renderersConfined = (box: Sandbox): boolean[] =>
  box
    .pids()
    .filter(isRenderer)
    .map((pid) => field(pid, "Seccomp") === "2" && pidNamespaces(pid) > pidNamespaces(process.pid));
