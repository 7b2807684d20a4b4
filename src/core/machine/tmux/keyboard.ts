import { newId } from "../../support/ids.ts";
import { onlyIfAlive, type TmuxCommand } from "../../tmux/command.ts";
import type { Pane, TmuxSession } from "../../tmux/session.ts";
import { TYPED } from "../../tmux/visits.ts";
import type { Tmux } from "./tmux.ts";

/** How far a prompt has gone in. tmux sets it together with the keys, so it is true even if we are killed. */
const STAGE = "@moorage-prompt";

/** Changes with another's key, with the program in front, and when a question for permission comes or goes. */
const STATE = `#{${STAGE}}/#{session_activity}/#{${TYPED}}/#{s/[^a-zA-Z0-9]/_/:pane_current_command}/#{C:1. Yes}/#{C:Allow once}`;

const BUFFER_PREFIX = "moorage-paste-";

export type Glance = {
  /** With its colours. */
  captured: string;
  stage: string;
  /** Since any client last did anything there, in whole seconds by that machine's clock. */
  quietSeconds: number;
  state: string;
};

/** Types into one pane, and only while that is as it was at a glance. tmux checks that in the same step. */
export class Keyboard {
  readonly #tmux: Tmux;
  readonly #session: TmuxSession;
  readonly #pane: Pane;

  constructor(tmux: Tmux, { session, pane }: { session: TmuxSession; pane: Pane }) {
    this.#tmux = tmux;
    this.#session = session;
    this.#pane = pane;
  }

  async glance(): Promise<Glance> {
    const output = await this.#tmux.within(this.#session, [
      ["display-message", "-p", "-t", this.#pane.id, `%s ${STATE}`],
      ["capture-pane", "-p", "-e", "-t", this.#pane.id],
    ]);
    const [, now, state = "", captured = ""] = /^(\d+) ([^\n]*)\n(.*)$/s.exec(output) ?? [];
    const [stage = "", keyAt] = state.split("/");
    return { captured, stage, quietSeconds: Number(now) - Number(keyAt), state };
  }

  /** Whether it was done. */
  press(glance: Glance, key: string, stage?: string): Promise<boolean> {
    return this.#unlessChanged(glance, ["send-keys", "-t", this.#pane.id, key], stage);
  }

  /** As one paste, where the program has asked to be told of pastes. The text is whole in tmux before any of it goes in. */
  async paste(glance: Glance, text: string, stage?: string): Promise<boolean> {
    const { socket } = this.#session;
    const buffer = ["-b", `${BUFFER_PREFIX}${stage?.split(":")[0] ?? newId(4)}`];
    let wasPasted = false;
    try {
      await this.#tmux.run(socket, [["load-buffer", ...buffer, "-"]], text);
      wasPasted = await this.#unlessChanged(
        glance,
        ["paste-buffer", "-p", "-d", ...buffer, "-t", this.#pane.id],
        stage,
      );
      return wasPasted;
    } finally {
      // Any pane could read a buffer that was left behind.
      if (!wasPasted) await this.#tmux.run(socket, [["delete-buffer", ...buffer]]).catch(() => {});
    }
  }

  async #unlessChanged({ state }: Glance, typing: TmuxCommand, stage: string | undefined): Promise<boolean> {
    const [session, target] = [this.#session, this.#pane.id];
    const note = stage ? [["set-option", "-p", "-t", target, STAGE, stage]] : [];
    const output = await this.#tmux.run(session.socket, [
      onlyIfAlive(session, [["send-keys", "-t", target, "-X", "cancel"]], "#{pane_in_mode}", target),
      onlyIfAlive(
        session,
        [typing, ...note, ["display-message", "-p", "done"]],
        `#{==:${STATE},${state}}`,
        target,
      ),
    ]);
    return output.endsWith("done\n");
  }
}
