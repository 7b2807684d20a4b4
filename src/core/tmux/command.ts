import type { Socket } from "../../protocol/names.ts";
import { quote } from "../support/programs.ts";
import type { TmuxSession } from "./session.ts";
import { IDENTITY_FORMAT, identityText } from "./session-key.ts";

export const TMUX_TIMEOUT_MS = 5000;

export type TmuxCommand = string[];

/** tmux takes an argument's trailing `;` for the end of the command. */
const keepLiteral = (argument: string) => argument.replace(/;$/, "\\;");

/**
 * The one place where tmux's arguments are put together. The commands run in order, and stop at the first
 * that fails. `-u` keeps non-ASCII text whole in any locale, and `-f` keeps the user's tmux.conf out.
 */
export function tmuxArgv(socket: Socket, commands: TmuxCommand[], flags: string[] = []): string[] {
  const words = commands.flatMap((command, index) => [...(index ? [";"] : []), ...command.map(keepLiteral)]);
  return ["tmux", "-u", "-L", socket, "-f", "/dev/null", ...flags, ...words];
}

/** A bare name would match any session that it is the start of. */
export const exactName = (name: string): string => `=${name}:`;
export const exactId = ({ id }: TmuxSession): string => `${id}:`;

export const NOT_THAT_SESSION = "moorage: not that session";

/** Runs commands only if that very session lives. Ids start again with a new server. */
export function onlyIfAlive(
  session: TmuxSession,
  commands: TmuxCommand[],
  condition = "1",
  target = exactId(session),
): TmuxCommand {
  return [
    "if-shell",
    "-F",
    "-t",
    target,
    `#{&&:#{==:${IDENTITY_FORMAT},${identityText(session)}},${condition}}`,
    // The parser drops what follows a bare newline, even within quotes.
    commands.map((command) => quote(...command).replaceAll("\n", `'"\\n"'`)).join(" ; "),
    quote("display-message", "-p", NOT_THAT_SESSION),
  ];
}
