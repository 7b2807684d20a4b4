import { connect } from "../support/client.ts";
import { escapeFrom } from "../support/escapes.ts";
import { type Sandbox, until } from "../support/sandbox.ts";
import { idleAgent, installStandIns } from "../support/stand-ins.ts";
import { freePort } from "../support/wire.ts";

/** Every path in a value with the type found there, such as `sessions[].name: string`. */
function pathsOf(value: unknown, path = ""): string[] {
  if (Array.isArray(value)) return [`${path}: array`, ...value.flatMap((item) => pathsOf(item, `${path}[]`))];
  if (value === null || typeof value !== "object")
    return [`${path}: ${value === null ? "null" : typeof value}`];
  return Object.entries(value).flatMap(([key, inner]) => pathsOf(inner, path ? `${path}.${key}` : key));
}

const distinct = (lines: string[]) => [...new Set(lines)].sort();

/** Runs every command that has JSON, on sessions that fill its lists. */
export async function commandShapes(box: Sandbox): Promise<Record<string, string[]>> {
  const shapes: Record<string, string[]> = {};
  async function note(title: string, ...args: string[]) {
    const reply = await box.json(...args);
    shapes[title] = distinct(pathsOf(reply));
    return reply;
  }
  installStandIns(box);
  const [agent, another] = [await idleAgent(box), await idleAgent(box)];
  const listen = `$s = IO::Socket::INET->new(Listen => 1, LocalAddr => "127.0.0.1:${await freePort()}"); $| = 1; print "listening"; sleep 600`;
  const { name } = await note(
    "new",
    "new",
    "--title",
    "Server",
    "--",
    "perl",
    "-MIO::Socket::INET",
    "-e",
    listen,
  );
  await until(async () => (await box.screen(name)).includes("listening"));
  const gone = await box.json("new");
  await box.orphan("nt-shared");
  await escapeFrom(box, gone.name, ["setsid"]);
  await box.type("nt-shared", "tmux -L nested -f /dev/null new-session -d; echo $$ >nested");
  await box.pidFrom("nested");
  await box.tmux("node-terminal", "kill-session", "-t", `=${gone.name}`);

  await note("ls", "ls");
  await note("ls --all-hosts", "ls", "--all-hosts");
  await note("status --owners, with no owner", "status", "--owners");
  await note("reap", "reap", "--dry-run");
  await note("free --dry-run", "free", "1T", "--dry-run", "--include-strays");
  await note("sleep", "sleep", agent.name);
  await note("status", "status");
  await note("free", "free", "1M", "--yes");
  await note("wake", "wake", another.name);
  await note("kill", "kill", "nt-shared", "--yes");
  await note("kill --strays", "kill", "--strays", "--yes");
  await note("log", "log");
  await note("doctor", "doctor");
  await note("a failure", "kill", "nt-none", "--yes");
  for (const command of ["daemon", "serve"])
    shapes[command] = distinct(pathsOf(JSON.parse((await box.start("--json", command)).line)));
  await connect(box);
  await note("status --owners", "status", "--owners");
  await note("send", "send", another.name, "hello");
  await note("focus", "focus", name);
  return shapes;
}
