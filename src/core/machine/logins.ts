import { z } from "zod";
import type { StoredText } from "../support/caches.ts";
import { type Runner, runScript } from "../support/programs.ts";

/** What a machine's login manager holds for a tmux server, or for one that we would start now. */
export const Logins = z.object({
  serverPid: z.int().nullable(),
  /** Under WSL, whether a process of ours keeps the distribution running. */
  wsl: z.enum(["held", "unheld"]).nullable(),
  systemd: z
    .object({
      /** Below the user's own manager, in the scope of one login, or in neither. */
      place: z.enum(["manager", "login", "system"]),
      unit: z.string(),
      /** The unit holds more than the server, and systemd ends it all when one process is killed for memory. */
      endsTogether: z.boolean(),
      linger: z.boolean(),
      /** Whether a logout ends what is left of that login. Null if logind did not say. */
      killsAtLogout: z.boolean().nullable(),
      daemonInstalled: z.boolean(),
    })
    .nullable(),
});
export type Logins = z.infer<typeof Logins>;

export const WSL_KEEPER = "moorage-keeps-wsl";

const SURVEY = `pid=\${1:-$$}
if [ -d /run/WSL ] || [ -n "$WSL_DISTRO_NAME" ]; then
  if grep -qas "[${WSL_KEEPER[0]}]${WSL_KEEPER.slice(1)}.$pid\\b" /proc/[0-9]*/cmdline; then echo wsl=held; else echo wsl=unheld; fi
fi
[ -d /run/systemd/system ] || exit 0
cgroup=$(sed -n 's/^[0-9]*:name=systemd://p; s/^0:://p' /proc/$pid/cgroup | head -n 1) user=$(id -un)
[ -n "$cgroup" ] || { echo "The cgroup of process $pid could not be read." >&2; exit 1; }
printf 'cgroup=%s\\nuser=%s\\n' "$cgroup" "$user"
[ ! -e "/var/lib/systemd/linger/$user" ] || echo linger=yes
for unit in "\${XDG_CONFIG_HOME:-$HOME/.config}"/systemd/user/default.target.wants/moorage*.service; do
  [ ! -e "$unit" ] || echo daemon=yes
done
busctl --timeout=5 get-property org.freedesktop.login1 /org/freedesktop/login1 org.freedesktop.login1.Manager \\
  KillUserProcesses KillOnlyUsers KillExcludeUsers 2>/dev/null | sed '1s/^/kill=/; 2s/^/only=/; 3s/^/exclude=/'
if [ -n "$1" ] && [ "$(grep -sc . "/sys/fs/cgroup$cgroup/cgroup.procs")" -gt 1 ] 2>/dev/null; then
  case $cgroup in */user@*) manager=--user;; *) manager=--system;; esac
  XDG_RUNTIME_DIR=/run/user/$(id -u) systemctl $manager show -p OOMPolicy -- "\${cgroup##*/}" 2>/dev/null
fi
exit 0`;

/** As logind decides it: the two lists overrule the setting, and root is excluded unless a list says otherwise. */
function killsAtLogout(fact: (name: string) => string | undefined): boolean | null {
  if (!fact("kill")) return null;
  const users = (name: string) => [...(fact(name) ?? "").matchAll(/"([^"]*)"/g)].map(([, user]) => user);
  const [only, excluded] = [users("only"), users("exclude")];
  if ((excluded.length > 0 ? excluded : ["root"]).includes(fact("user"))) return false;
  return only.length > 0 ? only.includes(fact("user")) : fact("kill") === "b true";
}

function placeOf(cgroup: string): "manager" | "login" | "system" {
  if (/\/user@\d+\.service\//.test(cgroup)) return "manager";
  return /\/session-[^/]+\.scope(\/|$)/.test(cgroup) ? "login" : "system";
}

export function parseLogins(serverPid: number | null, output: string): Logins {
  const fact = (name: string) => new RegExp(`^${name}=(.*)$`, "m").exec(output)?.[1];
  const cgroup = fact("cgroup");
  return Logins.parse({
    serverPid,
    wsl: fact("wsl") ?? null,
    systemd: cgroup
      ? {
          place: placeOf(cgroup),
          unit: cgroup.split("/").at(-1),
          endsTogether: ["stop", "kill"].includes(fact("OOMPolicy") ?? ""),
          linger: fact("linger") === "yes",
          killsAtLogout: killsAtLogout(fact),
          daemonInstalled: fact("daemon") === "yes",
        }
      : null,
  });
}

export const readLogins = async (machine: Runner, serverPid: number | null): Promise<Logins> =>
  parseLogins(serverPid, await runScript(machine, SURVEY, [String(serverPid ?? "")]));

/** What a machine last said of the server that our sessions start on. It is kept for the next supervisor. */
export class KeptLogins {
  readonly #machine: Runner;
  readonly #storage: StoredText;

  constructor(machine: Runner, storage: StoredText) {
    this.#machine = machine;
    this.#storage = storage;
  }

  get kept(): Logins | null {
    return Logins.safeParse(JSON.parse(this.#storage.read() ?? "null")).data ?? null;
  }

  async refresh(serverPid: number | null): Promise<Logins> {
    const logins = await readLogins(this.#machine, serverPid);
    const text = JSON.stringify(logins);
    if (text !== this.#storage.read()) this.#storage.write(text);
    return logins;
  }
}
