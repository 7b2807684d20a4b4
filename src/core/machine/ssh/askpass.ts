import {
  closeSync,
  existsSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { join } from "node:path";
import type { Question } from "../../../protocol/machines.ts";
import { newId } from "../../support/ids.ts";

/** `signal` aborts when ssh no longer waits. Throws if there is no answer. */
export type Ask = (question: Pick<Question, "kind" | "prompt">, signal: AbortSignal) => Promise<string>;

/**
 * ssh runs this for every question. The prompt reaches us on ssh's standard error, and the answer goes back
 * through a named pipe, so it is never in a file, an argument or a variable of another process.
 */
const SCRIPT = `#!/bin/sh
pipe=$MOORAGE_ASK_PIPE.$$
mkfifo -m 600 "$pipe" || exit 1
printf '\\n%s %s %s %s %s\\n' "$MOORAGE_ASK_MARKER" $$ $PPID "\${SSH_ASKPASS_PROMPT:-secret}" "$(printf %s "$1" | od -An -v -tx1 | tr -d ' \\n')" >&2
IFS= read -r answer <"$pipe"
rm -f "$pipe"
case $answer in +*) printf '%s\\n' "\${answer#+}";; *) exit 1;; esac
`;

/** After a wrong passphrase, ssh asks again without a word. */
const WRONG = "That answer was not accepted.";

function kindOf(hint: string, prompt: string): Question["kind"] {
  if (hint === "none") return "notice";
  return hint === "confirm" || /\(yes\/no[^)]*\)\?|type 'yes'/.test(prompt) ? "confirm" : "secret";
}

/** Carries the questions of one ssh process. */
export class Askpass {
  readonly environment: Record<string, string>;
  readonly #marker = newId();
  readonly #pipe: string;
  readonly #ask: Ask;
  readonly #done = new AbortController();
  #lastAsked = "";

  constructor(folder: string, ask: Ask) {
    this.#pipe = join(folder, `ask-${newId(4)}`);
    this.#ask = ask;
    const program = join(folder, "askpass");
    // Not written again once it is right, so that a full disk keeps no kill from landing.
    if (!existsSync(program) || readFileSync(program, "utf8") !== SCRIPT) {
      writeFileSync(this.#pipe, SCRIPT, { mode: 0o700 });
      renameSync(this.#pipe, program);
    }
    this.environment = {
      SSH_ASKPASS: program,
      SSH_ASKPASS_REQUIRE: "force",
      MOORAGE_ASK_PIPE: this.#pipe,
      MOORAGE_ASK_MARKER: this.#marker,
    };
  }

  /** Null if that line of ssh's standard error is no question. Otherwise settles when it was answered. */
  take(line: string): Promise<void> | null {
    const [, pid, asker, hint = "", hex = ""] =
      new RegExp(`^${this.#marker} (\\d+) (\\d+) (\\w+) (\\w*)$`).exec(line) ?? [];
    if (!pid) return null;
    const prompt = Buffer.from(hex, "hex").toString().trim();
    const kind = kindOf(hint, prompt);
    // A jump host's ssh asks for the same key in the same words, but is another process.
    const isRepeat = kind === "secret" && this.#lastAsked === `${asker} ${prompt}`;
    this.#lastAsked = `${asker} ${prompt}`;
    return this.#answer(`${this.#pipe}.${pid}`, { kind, prompt: isRepeat ? `${WRONG}\n${prompt}` : prompt });
  }

  close(): void {
    this.#done.abort();
  }

  async #answer(pipe: string, question: Parameters<Ask>[0]): Promise<void> {
    const { signal } = this.#done;
    if (signal.aborted) return rmSync(pipe, { force: true });
    // Held open from now on: the script then reads an end, and refuses, if we die.
    const descriptor = openSync(pipe, "r+");
    signal.addEventListener("abort", () => {
      closeSync(descriptor);
      rmSync(pipe, { force: true });
    });
    const answer = await this.#ask(question, signal);
    if (!signal.aborted) writeSync(descriptor, `+${answer}\n`);
  }
}
