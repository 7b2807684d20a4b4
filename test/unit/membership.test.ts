import fc from "fast-check";
import { expect, test } from "vitest";
import { displayCommand } from "../../src/core/accounting/mask.ts";
import { account } from "../../src/core/accounting/membership.ts";
import { programOf } from "../../src/core/accounting/programs.ts";
import { sharedServiceKind } from "../../src/core/accounting/shared-services.ts";
import { chooseProcesses, chooseTargets, memberRows, remainsOf } from "../../src/core/accounting/targets.ts";
import { selectRelevant } from "../../src/core/machine/relevance.ts";

const SERVER = 2;
const SOCKET_PATH = "/t/node-terminal";

const row = (fields) => ({
  boot: "b",
  start: 0,
  parentPid: 1,
  leaderPid: 1,
  groupId: 1,
  frontGroupId: null,
  stopped: false,
  startedAt: 1e6,
  name: "agent",
  argv: ["agent"],
  markers: null,
  tty: null,
  memoryBytes: 1,
  rssBytes: 1,
  swapBytes: 0,
  ports: [],
  ...fields,
});
const markersOf = (id: number, socketPath = SOCKET_PATH) => ({
  run: `run${id}`,
  tmux: { socketPath, serverPid: SERVER, sessionId: `$${id}`, paneId: `%${id}` },
  nested: false,
});
const session = (id: number, pid: number) => ({
  socket: "node-terminal",
  name: `nt-${id}`,
  run: `run${id}`,
  createdAt: 1000,
  serverPid: SERVER,
  id: `$${id}`,
  panes: [{ id: `%${id}`, pid, tty: `/dev/pts/${id}` }],
  deadPanes: [],
});
const listingsOf = (sessions) => ({
  "node-terminal": { ok: true, socketPath: SOCKET_PATH, serverPid: SERVER, sessions },
  "nodeterm-rmt": { ok: true, socketPath: "/t/nodeterm-rmt", serverPid: null, sessions: [] },
});
const RECORDED_SESSIONS = new Map([0, 1, 2].map((id) => [`run${id}`, session(id, 0)]));

const smallPid = fc.integer({ min: 1, max: 14 });
const anyTable = fc.uniqueArray(
  fc.record({
    pid: smallPid,
    parentPid: smallPid,
    leaderPid: fc.option(smallPid),
    start: fc.nat(3),
    name: fc.constantFrom("agent", "ssh-agent", "tmux: server"),
    markers: fc.option(fc.nat(2).map((id) => markersOf(id))),
    tty: fc.constantFrom(null, "/dev/pts/0"),
  }),
  { selector: ({ pid }) => pid, maxLength: 14, size: "max" },
);

test("on any table, cycles included, no process is counted twice", () => {
  const anyRecords = fc.array(
    fc.record({ pid: smallPid, start: fc.nat(3), run: fc.constantFrom("run0", "run2") }),
  );
  fc.assert(
    fc.property(
      anyTable,
      smallPid,
      smallPid,
      anyRecords,
      smallPid,
      (table, first, second, recorded, self) => {
        const members = new Map(
          recorded.map((record) => [record.pid, { ...record, boot: "b", role: "member" }]),
        );
        const rows = table.map((fields) => row({ ...fields, argv: [fields.name] }));
        const listings = listingsOf([session(0, first), session(1, second)]);
        const { groups, tmux, moorage } = account(
          rows,
          listings,
          { sessions: RECORDED_SESSIONS, members },
          self,
        );
        const counted = [...memberRows([...groups.values()]), ...tmux, ...moorage];
        expect(new Set(counted).size).toBe(counted.length);
      },
    ),
    { seed: 1, numRuns: 2000 },
  );
});

/** Plays forks, exits and escapes on few pids, so that they are reused, and keeps the truth beside the table. */
function play(steps) {
  const living = new Map();
  const members = new Map();
  const add = (fields, truth) => living.set(fields.pid, Object.assign(row(fields), { truth }));
  add({ pid: 1, parentPid: 0 }, null);
  add({ pid: SERVER, leaderPid: SERVER, name: "tmux: server" }, null);
  add({ pid: 3, leaderPid: 3 }, null);
  add({ pid: 4, leaderPid: 4, markers: markersOf(0, "/t/default") }, null);
  for (const id of [0, 1])
    add({ pid: 5 + id, parentPid: SERVER, leaderPid: 5 + id, markers: markersOf(id) }, `run${id}`);
  const observe = (sessions) => {
    const { measure, context } = selectRelevant([...living.values()], {
      pids: [SERVER, ...members.keys()],
      ttys: [],
    });
    return account(
      [...measure, ...context],
      listingsOf(sessions),
      { sessions: RECORDED_SESSIONS, members },
      null,
    );
  };
  const exit = (process) => {
    living.delete(process.pid);
    for (const child of living.values()) if (child.parentPid === process.pid) child.parentPid = 1;
  };

  for (const [time, { action, who, pid }] of steps.entries()) {
    const actors = [...living.values()].filter((process) => process.pid > SERVER);
    const actor = actors[who % actors.length];
    const pidInUse = [...living.values()].some((process) => process.pid === pid || process.leaderPid === pid);
    if (action === "fork" && !pidInUse)
      add({ ...actor, pid, parentPid: actor.pid, start: time + 1 }, actor.truth);
    if (action === "exit" && actor.pid > 6) exit(actor);
    if (action === "setsid") actor.leaderPid = actor.pid;
    if (action === "scrub") actor.markers = null;
    if (action !== "watch") continue;
    for (const [run, group] of observe([session(0, 5), session(1, 6)]).groups) {
      for (const { row } of group.members) members.set(row.pid, { ...row, run, role: "member" });
    }
  }
  const before = observe([session(0, 5), session(1, 6)]);
  for (const { row } of before.groups.get("run0").members)
    members.set(row.pid, { ...row, run: "run0", role: "member" });
  exit(living.get(5));
  return { living: [...living.values()], after: observe([session(1, 6)]) };
}

test("whatever forks, exits and reuses a pid, only the ended session's own are chosen for a signal", () => {
  const action = fc.constantFrom("fork", "fork", "fork", "exit", "exit", "setsid", "scrub", "watch");
  const step = fc.record({ action, who: fc.noBias(fc.nat(50)), pid: fc.integer({ min: 7, max: 14 }) });
  fc.assert(
    fc.property(fc.array(step, { maxLength: 80, size: "max" }), (steps) => {
      const { living, after } = play(steps);
      const targets = chooseTargets(remainsOf(after, session(0, 5)), {}).targets.map(({ row }) => row);
      const strays = chooseProcesses(after, "strays", living).map(({ member }) => member.row);
      expect([...targets, ...strays].filter(({ truth }) => truth !== "run0")).toEqual([]);
      expect(targets).toEqual(
        expect.arrayContaining(living.filter(({ truth, markers }) => truth === "run0" && markers)),
      );
    }),
    { seed: 2, numRuns: 1500 },
  );
});

test("a live pane's tree outranks an inherited marker, and a chain may be thousands deep", () => {
  const chain = Array.from({ length: 20_000 }, (_, index) =>
    row({ pid: 6 + index, parentPid: 5 + index, markers: markersOf(2) }),
  );
  const rows = [...chain.reverse(), row({ pid: 5, parentPid: SERVER }), row({ pid: SERVER })];
  const { groups } = account(
    rows,
    listingsOf([session(0, 5)]),
    { sessions: RECORDED_SESSIONS, members: new Map() },
    null,
  );
  expect([...groups].map(([run, group]) => [run, group.members.length])).toEqual([["run0", 20_001]]);
});

const named = (line: string | string[]) => {
  const argv = Array.isArray(line) ? line : line.split(" ");
  return row({ name: argv[0].split("/").at(-1).split(/[ :]/)[0].slice(0, 15), argv });
};

test.for([
  ["ssh-agent -s", "a key agent"],
  ["SCREEN -dmS x", "a screen server"],
  [["ssh: /tmp/cm [mux]"], "an ssh ControlMaster"],
  [["PM2 v5.4.2: God Daemon (/x/.pm2)"], "pm2's daemon"],
  ["/x/codex app-server --listen unix:// --managed-daemon", "an agent's shared daemon"],
  ["/x/claude.exe daemon run --origin transient", "an agent's shared daemon"],
  ["/x/claude/versions/2.1.0 daemon run", "an agent's shared daemon"],
  ["/opt/homebrew/bin/limactl hostagent --pidfile x default", "a virtual machine"],
  ["adb -L tcp:5037 fork-server server --reply-fd 4", "adb's server"],
  ["/usr/lib/git-core/git fsmonitor--daemon run --detach", "git's daemon"],
  ["claude explain daemon run", null],
  ["adb logcat", null],
  ["/usr/share/code/code .", "an editor"],
  ["/usr/lib/firefox/firefox https://example.org", "a browser"],
  ["/Applications/Visual Studio Code.app/Contents/MacOS/Electron", "an editor"],
  ["/x/electron /x/moorage --class=moorage", "Moorage"],
  ["/opt/moorage/moorage-desktop", "Moorage"],
  ["/opt/moorage/moorage-desktop /opt/moorage/resources/app.asar/bin/moorage.js daemon", "Moorage"],
  ["/opt/moorage/moorage-desktop /opt/moorage/resources/app.asar/bin/moorage.js ls --watch", null],
  ["/x/chrome --headless=new --remote-debugging-pipe", null],
  ["ssh example.org ls -M", null],
  ["node /x/code.js", null],
  ["node /home/x/moorage/dist/index.js", null],
  ["codex", null],
  ["vim ssh-agent", null],
])("%s is %s", ([line, kind]) => expect(sharedServiceKind(named(line))).toBe(kind));

test.for([
  ["node --require x /a/node_modules/@scope/server-git/dist/index.js --port 1", "@scope/server-git"],
  ["node /a/node_modules/.bin/vite", "vite"],
  ["/usr/bin/python3.12 -m http.server", "http.server"],
  ["node /a/notes-mcp/build/index.js", "notes-mcp"],
  ["-bash", "bash"],
  ["sh -c work", "sh"],
  ["perl -lne open(F,'/var/log/x')", "perl"],
  ["perl -E say(`ls /etc`)", "perl"],
  ["sh -xe /a/deploy.sh", "deploy"],
])("the program of %s is %s", ([line, program]) => expect(programOf(named(line))).toBe(program));

test.for([
  ["srv --api-key abc --port 80", "srv --api-key ••• --port 80"],
  [["srv", "--password", "two words"], "srv --password •••"],
  [
    "env DB_PASSWORD=abc GITHUB_TOKEN=x srv --secret=y",
    "env DB_PASSWORD=••• GITHUB_TOKEN=••• srv --secret=•••",
  ],
  ["psql postgres://me:p@ss@db/x", "psql postgres://me:•••@db/x"],
  [
    ["curl", "-H", "Authorization: Bearer abcdef123", "-u", "me:pw"],
    "curl -H Authorization: Bearer ••• -u me:•••",
  ],
  ["srv https://example.org/?token=abc&page=2", "srv https://example.org/?token=•••&page=2"],
  [["srv", '{"apiKey":"abc","n":1}'], 'srv {"apiKey":"•••","n":1}'],
  [`srv sk-ant-${"a".repeat(20)} ${"a1".repeat(20)}`, "srv ••• •••"],
  ["mysql -uroot -pabc", "mysql -uroot -p•••"],
  [
    "node /srv/auth/token-server.js --max-tokens 5 -p 80",
    "node /srv/auth/token-server.js --max-tokens 5 -p 80",
  ],
])("%s is shown as %s", ([line, shown]) => expect(displayCommand(named(line))).toBe(shown));
