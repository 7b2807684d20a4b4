import type { Check } from "../../protocol/operations.ts";
import { NODETERM_WARNING, nodetermFolders } from "../sessions/nodeterm.ts";
import type { Profile } from "../store/profile.ts";
import type { SettingsFile } from "../store/settings-file.ts";

type Parts = { settings: SettingsFile; profile: Profile; environment: NodeJS.ProcessEnv };

export function checkProfile(
  { settings, profile, environment }: Parts,
  isSupervisorSilent: boolean,
): Check[] {
  const problems = settings.problems();
  const checks: Check[] = [
    problems.length === 0
      ? { name: "settings", status: "ok", detail: profile.settings, remedy: null }
      : {
          name: "settings",
          status: settings.read().broken ? "broken" : "warning",
          detail: problems.join(" "),
          remedy: `Edit ${profile.settings}.`,
        },
  ];
  if (isSupervisorSilent) {
    checks.push({
      name: "supervisor",
      status: "broken",
      detail: "A supervisor holds this profile and does not answer.",
      remedy:
        'Continue it with "kill -CONT", or end it: its sessions live on. Its pid is in logs/supervisor.log in the profile.',
    });
  }
  if (nodetermFolders(environment).length > 0) {
    checks.push({
      name: "nodeterm",
      status: "warning",
      detail: "it is installed, and may end idle sessions of ours",
      remedy: NODETERM_WARNING,
    });
  }
  return checks;
}
