import { expect, test } from "vitest";
import { parseLogins } from "../../src/core/machine/logins.ts";
import { endedAtLogoutBy, needsOwnScope } from "../../src/core/policy/logout.ts";

const LOGIN = "/user.slice/user-1000.slice/session-3.scope";
const MANAGER = "/user.slice/user-1000.slice/user@1000.service/app.slice/moorage.service";
const SYSTEM = "/system.slice/cron.service";

const said = (
  cgroup: string,
  { user = "user", kill = false, only = "as 0", exclude = "as 0", linger = false },
) =>
  `cgroup=${cgroup}\nuser=${user}\n${linger ? "linger=yes\n" : ""}kill=b ${kill}\nonly=${only}\nexclude=${exclude}\n`;

test.for([
  ["stock settings", LOGIN, {}, false, null],
  ["KillUserProcesses", LOGIN, { kill: true }, true, "manager"],
  ["KillUserProcesses and linger", LOGIN, { kill: true, linger: true }, true, null],
  ["KillUserProcesses, as root", LOGIN, { kill: true, user: "root" }, false, null],
  ["an excluded user", LOGIN, { kill: true, exclude: 'as 1 "user"' }, false, null],
  [
    "root, once others are excluded",
    LOGIN,
    { kill: true, user: "root", exclude: 'as 1 "x"' },
    true,
    "manager",
  ],
  ["KillOnlyUsers naming us", LOGIN, { only: 'as 2 "x" "user"' }, true, "manager"],
  ["KillOnlyUsers naming another", LOGIN, { kill: true, only: 'as 1 "user2"' }, false, null],
  ["a desktop or the daemon", MANAGER, {}, true, "manager"],
  ["the daemon with linger", MANAGER, { linger: true }, true, null],
  ["a system service", SYSTEM, { kill: true }, false, null],
] as const)("a new server under %s", ([, cgroup, settings, scope, endedBy]) => {
  const logins = parseLogins(null, said(cgroup, settings));
  expect([needsOwnScope(logins), endedAtLogoutBy(logins)]).toEqual([scope, endedBy]);
});

test("linger does not save a server that already runs within a login that is ended", () => {
  expect(endedAtLogoutBy(parseLogins(7, said(LOGIN, { kill: true, linger: true })))).toBe("login");
});

test("without systemd, or without logind's answer, the server starts as plain tmux does", () => {
  for (const output of ["", `cgroup=${LOGIN}\nuser=user\n`])
    expect(needsOwnScope(parseLogins(null, output))).toBe(false);
});
