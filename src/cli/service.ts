import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { userEnvironment } from "../core/machine/environment.ts";
import { openProfile } from "../core/store/profile.ts";
import { fingerprint } from "../core/support/ids.ts";
import { packageFile } from "../core/support/package-files.ts";

export type Service = {
  path: string;
  text: string;
  /** Commands that make the system take the file up, and let go of it. */
  start: string[][];
  stop: string[][];
};

/** What makes the service see the same profile, tmux servers and programs as the shell that installs it. */
const CARRIED = [
  "PATH",
  "LANG",
  "SHELL",
  "MOORAGE_HOME",
  "MOORAGE_SSH_CONFIG",
  "TMUX_TMPDIR",
  "XDG_CONFIG_HOME",
  "XDG_DATA_HOME",
];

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

/** A profile other than the default has a service of its own. */
export function describeService(environment: NodeJS.ProcessEnv, system: NodeJS.Platform): Service {
  const profile = environment.MOORAGE_HOME && openProfile(environment).folder;
  const name = profile ? `moorage-${fingerprint(profile, 8)}` : "moorage";
  const all: NodeJS.ProcessEnv = {
    ...userEnvironment(environment),
    MOORAGE_HOME: profile,
    MOORAGE_SSH_CONFIG: environment.MOORAGE_SSH_CONFIG && resolve(environment.MOORAGE_SSH_CONFIG),
  };
  const variables = CARRIED.flatMap((key): [string, string][] => (all[key] ? [[key, all[key]]] : []));
  const argv = [process.execPath, packageFile("bin/moorage.js"), "daemon"];
  return system === "darwin" ? launchd(name, argv, variables) : systemd(name, argv, variables, environment);
}
