import { RUN_VARIABLE } from "./stamp.ts";

/**
 * Defines `enter_scope NAME`, which moves the shell itself into a new scope of the user's systemd, in the
 * slice that it was in. Where that cannot be done it stays, and nothing is lost. By default systemd ends a
 * whole scope when the kernel kills one process of it for memory; before 253 it refuses to be told otherwise.
 * It never leaves a system service or a container, whose limits are meant for it.
 */
export const ENTER_SCOPE = `enter_scope() {
[ -d /run/systemd/system ] && uid=$(id -u) && [ -S /run/user/$uid/bus ] && grep -q /user-$uid.slice/ /proc/$$/cgroup &&
[ "$(cat /proc/1/comm || echo systemd)" = systemd ] || return
slice=$(sed -n "s|^0::.*/user@.*/\\([^/]*\\.slice\\)/.*|\\1|p" /proc/$$/cgroup) unit=$1 tries=0 d=org.freedesktop.systemd1
with="PIDs au 1 $$ Slice s \${slice:-app.slice} CollectMode s inactive-or-failed SendSIGHUP b 1 0"
set -- env DBUS_SESSION_BUS_ADDRESS=unix:path=/run/user/$uid/bus busctl --user --timeout=15 call $d /org/freedesktop/systemd1 $d.Manager StartTransientUnit "ssa(sv)a(sa(sv))" $unit fail
why=$("$@" 5 OOMPolicy s continue $with 2>&1) || case $why in *OOMPolicy*) "$@" 4 $with;; *) false;; esac || return
until grep -q /$unit /proc/$$/cgroup || [ $((tries += 1)) -gt 100 ]; do sleep 0.05; done
} </dev/null >/dev/null 2>&1`;

export const paneScope = (run: string): string => `moorage-run-${run}.scope`;

/** Alone in a scope, a session takes no other with it when it runs out of memory, and the kernel counts its kills. */
export const ENTER_PANE_SCOPE = `${ENTER_SCOPE}
(enter_scope ${paneScope(`$${RUN_VARIABLE}`)})`;
