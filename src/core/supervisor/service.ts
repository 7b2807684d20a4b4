import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { attempt } from "../../protocol/reply.ts";
import { userEnvironment } from "../machine/environment.ts";
import { runProgram } from "../machine/run-program.ts";
import { openHome } from "../store/profile-files.ts";
import { packageFile } from "../support/files.ts";
import { fingerprint } from "../support/ids.ts";
import { outputOf, splitWords } from "../support/programs.ts";

export type Service = {
  path: string;
  text: string;
  /** Commands that make the system take the file up, and let go of it. */
  start: string[][];
  stop: string[][];
};

/** What makes the service see the same profile, tmux servers and programs as the shell that installs it. */
export const CARRIED = splitWords(`
  PATH LANG SHELL MOORAGE_HOME MOORAGE_SSH_CONFIG TMUX_TMPDIR XDG_CONFIG_HOME XDG_DATA_HOME
  ELECTRON_RUN_AS_NODE`);

/** systemd expands `%` everywhere, and `$` in a command line. */
const unitWord = (text: string) => JSON.stringify(text).replaceAll("%", "%%");
const xml = (text: string) =>
  `<string>${text.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`)}</string>`;

function systemd(
  name: string,
  argv: string[],
  variables: [string, string][],
  environment: NodeJS.ProcessEnv,
): Service {
  const unit = `${name}.service`;
  const systemctl = (...words: string[]) => ["systemctl", "--user", ...words];
  return {
    path: join(environment.XDG_CONFIG_HOME || join(homedir(), ".config"), "systemd/user", unit),
    text: `[Unit]
Description=Moorage supervisor

[Service]
ExecStart=${argv.map((word) => unitWord(word).replaceAll("$", "$$$$")).join(" ")}
${variables.map((pair) => `Environment=${unitWord(pair.join("="))}`).join("\n")}
Restart=on-failure
RestartSec=2
# Only the daemon is stopped: a tmux server that it started must outlive it.
KillMode=process
# Nor may one process that runs out of memory stop the rest.
OOMPolicy=continue

[Install]
WantedBy=default.target
`,
    start: [systemctl("daemon-reload"), systemctl("enable", unit), systemctl("restart", unit)],
    stop: [systemctl("disable", "--now", unit)],
  };
}

function launchd(name: string, argv: string[], variables: [string, string][]): Service {
  const label = `app.${name}.daemon`;
  const path = join(homedir(), "Library/LaunchAgents", `${label}.plist`);
  const domain = `gui/${process.getuid?.()}`;
  return {
    path,
    text: `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key>${xml(label)}
  <key>ProgramArguments</key><array>${argv.map(xml).join("")}</array>
  <key>EnvironmentVariables</key><dict>${variables.map(([key, value]) => `<key>${key}</key>${xml(value)}`).join("")}</dict>
  <!-- Any other type is throttled, with all that it starts. -->
  <key>ProcessType</key><string>Interactive</string>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <!-- Only the daemon is stopped: a tmux server that it started must outlive it. -->
  <key>AbandonProcessGroup</key><true/>
</dict>
</plist>
`,
    start: [["launchctl", "bootstrap", domain, path]],
    stop: [["launchctl", "bootout", `${domain}/${label}`]],
  };
}

/** Homebrew removes a version's folder after an upgrade, and keeps a link in `opt` to the current one. */
function lastingPath(path: string): string {
  const linked = path.replace(/\/Cellar\/([^/]+)\/[^/]+\//, "/opt/$1/");
  return existsSync(linked) ? linked : path;
}

/** What runs this installation from anywhere, and after an upgrade. */
export const ownCommand = (): string[] => [process.execPath, packageFile("bin/moorage.js")].map(lastingPath);

/** A profile other than the default has a service of its own. */
export function describeService(environment: NodeJS.ProcessEnv, system: NodeJS.Platform): Service {
  const profile = environment.MOORAGE_HOME && openHome(environment);
  const name = profile ? `moorage-${fingerprint(profile, 8)}` : "moorage";
  const all: NodeJS.ProcessEnv = {
    ...userEnvironment(environment),
    // Without it, the executable of the .deb is the desktop app.
    ELECTRON_RUN_AS_NODE: process.versions.electron && "1",
    MOORAGE_HOME: profile,
    MOORAGE_SSH_CONFIG: environment.MOORAGE_SSH_CONFIG && resolve(environment.MOORAGE_SSH_CONFIG),
  };
  const variables = CARRIED.flatMap((key): [string, string][] => (all[key] ? [[key, all[key]]] : []));
  const argv = [...ownCommand(), "daemon"];
  return system === "darwin" ? launchd(name, argv, variables) : systemd(name, argv, variables, environment);
}

/** Stops at the first that fails, and returns why. */
export async function tellSystem(commands: string[][]): Promise<string[]> {
  for (const argv of commands) {
    const result = await attempt(async () => ({
      output: outputOf(
        argv[0] ?? "",
        await runProgram(argv, { timeoutMs: 30_000 }, userEnvironment(process.env)),
      ),
    }));
    if (!result.ok) return [`"${argv.join(" ")}" did not work. ${result.reason}`];
  }
  return [];
}
