import { onPath } from "./on-path.ts";
import type { Sandbox } from "./sandbox.ts";

/**
 * Stand-ins for what cannot run here. `ps` is this system's own, with `-E` respelled, and logs each run.
 * `top` knows only the pids in the file `footprints`.
 */
export function installMacTools(box: Sandbox): void {
  box.write("footprints", "");
  box.program(
    "ps",
    `echo "begin $LC_ALL $TZ" >>${box.root}/ps.log; [ ! -e ${box.root}/ps.hook ] || . ${box.root}/ps.hook
    for word; do shift; [ "$word" = -E ] && word=e; set -- "$@" "$word"; done
    ${onPath("ps")} "$@"; status=$?; echo end >>${box.root}/ps.log; exit $status`,
  );
  box.program("top", `echo 'PID    MEM'; cat ${box.root}/footprints`);
  box.program("lsof", "exit 1");
  box.program(
    "sysctl",
    'case "$*" in *bootsession*) echo BOOT;; *) echo "hw.memsize: 8589934592"; echo "kern.memorystatus_vm_pressure_level: 1";; esac',
  );
  box.program(
    "vm_stat",
    "printf '%s\\n' '(page size of 16384 bytes)' 'Anonymous pages: 65536.' 'Pages purgeable: 0.' 'Pages wired down: 0.' 'Pages occupied by compressor: 0.'",
  );
}
