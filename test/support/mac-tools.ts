import { readFileSync } from "node:fs";
import { onPath } from "./on-path.ts";
import type { Sandbox } from "./sandbox.ts";

const OSASCRIPT = readFileSync(new URL("stand-in-osascript.cjs", import.meta.url), "utf8");

/**
 * Stand-ins for what cannot run here. `ps` is this system's own, with Apple's words respelled, and logs each run.
 * `top` knows only the pids in the file `footprints`. The file `calls` has the arguments of these two and `lsof`.
 */
export function installMacTools(box: Sandbox): void {
  box.write("footprints", "");
  const record = `echo "\${0##*/} $*" >>${box.write("calls", "")}`;
  box.program(
    "ps",
    `${record}
    echo "begin \${LC_ALL:-$LC_TIME} $TZ" >>${box.root}/ps.log; [ ! -e ${box.root}/ps.hook ] || . ${box.root}/ps.hook
    for word; do shift; case $word in -E) word=e;; tdev=) word=tty=;; -x) continue;; esac; set -- "$@" "$word"; done
    [ "$LC_CTYPE" != UTF-8 ] || export LC_CTYPE=C.UTF-8
    ${onPath("ps")} "$@"; status=$?; echo end >>${box.root}/ps.log; exit $status`,
  );
  box.program("top", `${record}; echo 'PID    MEM'; cat ${box.root}/footprints`);
  box.program("lsof", `${record}; exit 1`);
  box.program("stat", `[ "$2" != '%i %Fc' ] || set -- -c '%i %.9Z' "$3"; exec ${onPath("stat")} "$@"`);
  box.write("bin/osascript", `#!${process.execPath}\n${OSASCRIPT}`, 0o755);
  box.program(
    "sysctl",
    'case "$*" in *bootsession*) echo BOOT;; *) echo "hw.memsize: 8589934592"; echo "kern.memorystatus_vm_pressure_level: 1";; esac',
  );
  box.program(
    "vm_stat",
    "printf '%s\\n' '(page size of 16384 bytes)' 'Anonymous pages: 65536.' 'Pages purgeable: 0.' 'Pages wired down: 0.' 'Pages occupied by compressor: 0.'",
  );
}

/** The logged runs of one of them. */
export const callsOf = (box: Sandbox, tool: string): string[] =>
  readFileSync(`${box.root}/calls`, "utf8")
    .split("\n")
    .filter((line) => line.startsWith(`${tool} `));
