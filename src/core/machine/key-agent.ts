import { once } from "node:events";
import { statSync } from "node:fs";
import { connect } from "node:net";
import { attempt } from "../../protocol/reply.ts";
import { SCRIPT_SHELL } from "../support/programs.ts";
import { keyAgentPath, offerKeys } from "../tmux/key-agent.ts";
import { userEnvironment } from "./environment.ts";
import { runProgram } from "./run-program.ts";

const SOCKET = "node-terminal";
const ANSWER_MS = 1000;
/** A request for the list of keys, which asks the user nothing. */
const LIST_KEYS = Uint8Array.of(0, 0, 0, 1, 11);

const linkOf = ({ TMUX_TMPDIR }: NodeJS.ProcessEnv) =>
  keyAgentPath(`${TMUX_TMPDIR || "/tmp"}/tmux-${process.getuid?.()}`, SOCKET);

/** Which socket that path leads to. Null if none of the user's own. */
function socketAt(path: string | undefined): string | null {
  try {
    const found = statSync(path ?? "");
    return found.isSocket() && found.uid === process.getuid?.() ? `${found.dev} ${found.ino}` : null;
  } catch {
    return null;
  }
}

/** A socket outlives an agent that was killed, and one that was forwarded hangs when its link does. */
async function answers(path: string): Promise<boolean> {
  const socket = connect(path);
  socket.write(LIST_KEYS);
  const reply = await attempt(() => once(socket, "data", { signal: AbortSignal.timeout(ANSWER_MS) }));
  socket.destroy();
  return reply.ok;
}

/** Points this machine's terminals at the agent of the login that this process is in, unless theirs still works. */
export async function offerKeyAgent(environment: NodeJS.ProcessEnv): Promise<void> {
  const [own, linked] = [socketAt(environment.SSH_AUTH_SOCK), socketAt(linkOf(environment))];
  if (!own || own === linked || (linked && (await answers(linkOf(environment))))) return;
  const script = { timeoutMs: 5000, input: `${offerKeys(SOCKET)}\noffer_keys` };
  // Without the link, terminals get this login's own socket.
  await attempt(() => runProgram(SCRIPT_SHELL, script, userEnvironment(environment)));
}

/** For our own ssh, which may outlive the login that started the supervisor. */
export function withCurrentKeyAgent(environment: Record<string, string>): Record<string, string> {
  const link = linkOf(environment);
  const [own, linked] = [socketAt(environment.SSH_AUTH_SOCK), socketAt(link)];
  return linked && (!own || own === linked) ? { ...environment, SSH_AUTH_SOCK: link } : environment;
}
