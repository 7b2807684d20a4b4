import { newId } from "../../support/ids.ts";
import { outputOf, type Runner } from "../../support/programs.ts";
import { TMUX_TIMEOUT_MS } from "../../tmux/command.ts";

export type PaneSight = { session: string; title: string; captured: string };

/** A pane on a tmux server of the user's own. It is only ever read. */
export class ForeignPane {
  readonly #machine: Runner;
  readonly #socketPath: string;
  readonly #id: string;

  constructor(machine: Runner, socketPath: string, id: string) {
    this.#machine = machine;
    this.#socketPath = socketPath;
    this.#id = id;
  }

  /** Null unless it can be read and is that terminal, since a pane's variables are inherited far beyond it. */
  async look(terminal: string): Promise<PaneSight | null> {
    const fence = newId();
    const format = ["#{pane_tty}", "#{session_name}", "#{pane_title}", ""].join(fence);
    const output = await this.#run(
      ...["display-message", "-p", "-t", this.#id, format, ";"],
      ...["capture-pane", "-p", "-e", "-t", this.#id],
    ).catch(() => "");
    const [tty, session = "", title = "", captured = ""] = output.split(fence);
    return tty === terminal ? { session, title, captured: captured.slice(1) } : null;
  }

  async history(lines: number, colours: boolean): Promise<string> {
    return (await this.#capture("-S", String(-lines), ...(colours ? ["-e"] : []))).trimEnd();
  }

  /** What its shell showed before a program took the alternate screen. */
  shellScreen(): Promise<string> {
    return this.#capture("-q", "-a");
  }

  #capture(...flags: string[]): Promise<string> {
    return this.#run("capture-pane", "-p", "-J", "-t", this.#id, ...flags);
  }

  async #run(...words: string[]): Promise<string> {
    const argv = ["tmux", "-u", "-S", this.#socketPath, ...words];
    return outputOf("tmux", await this.#machine.run(argv, { timeoutMs: TMUX_TIMEOUT_MS }));
  }
}
