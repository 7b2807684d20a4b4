import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import PQueue from "p-queue";
import { openSqlite } from "../../src/core/store/sqlite.ts";
import { KeyedQueue } from "../../src/core/support/queues.ts";
import { AT_PROMPT } from "../../test/agents/rig.ts";
import { isRunning, type Sandbox, until } from "../../test/support/sandbox.ts";
import { answerOf, folderOf, type Member, promptOf, TURNS } from "./crew.ts";

const LOOK_EVERY_MS = 150;
const PATIENCE_MS = 180_000;
/** An Enter that comes too soon after a paste is lost, and nothing shows when that ends. */
const ENTER_AGAIN_MS = 1500;

/** The least that a script has to do for the same work: tmux, the same shell, and no check of any kind. */
export class BareScript {
  readonly #box: Sandbox;
  readonly #folder: string;
  readonly #ids = new Map<Member, string>();
  /** Two Geminis that start in one folder at the same moment can delete each other's conversations. */
  readonly #geminiStarts = new KeyedQueue();
  readonly #wanted = new Set<string>();
  #nextLook: Promise<Map<string, string>> | null = null;

  constructor(box: Sandbox, folder: string) {
    this.#box = box;
    this.#folder = folder;
  }

  async run(crew: Member[], atOnce: number): Promise<void> {
    await this.open();
    for (const turn of TURNS)
      await new PQueue({ concurrency: atOnce }).addAll(
        crew.map((member) => async () => {
          await this.start(member);
          await this.prompt(member, turn);
          await this.#end(member);
        }),
      );
  }

  /** Keeps the server between two agents, and the last words of one that fails. */
  async open(): Promise<void> {
    await this.#tmux(
      "start-server",
      ";",
      "set-option",
      "-s",
      "exit-empty",
      "off",
      ";",
      "set-option",
      "-g",
      "remain-on-exit",
      "on",
    );
  }

  async start(member: Member): Promise<void> {
    const [known, fresh] = [this.#ids.get(member), randomUUID()];
    const folder = folderOf(this.#folder, member);
    const lines = {
      codex: `codex ${known ? `resume ${known}` : ""} --no-daemon`,
      opencode: `opencode ${known ? `-s ${known}` : ""}`,
    };
    const line =
      lines[member.kind] ?? `${member.kind} ${known ? `--resume ${known}` : `--session-id ${fresh}`}`;
    if (!known && !lines[member.kind]) this.#ids.set(member, fresh);
    const start = async () => {
      await this.#tmux(
        "new-session",
        "-d",
        "-s",
        nameOf(member),
        "-x",
        "88",
        "-y",
        "40",
        "-c",
        folder,
        "bash",
        "-lic",
        `exec ${line}`,
      );
      await this.#shows(
        member,
        (screen) => AT_PROMPT[member.kind].test(screen) && (!known || screen.includes("mock-recall")),
      );
    };
    await (member.kind === "gemini" ? this.#geminiStarts.run(folder, start) : start());
  }

  async prompt(member: Member, turn: number): Promise<void> {
    const [target, text] = [`=${nameOf(member)}:`, promptOf(member, turn)];
    await this.#tmux(
      "set-buffer",
      "-b",
      target,
      text,
      ";",
      "paste-buffer",
      "-dp",
      "-b",
      target,
      "-t",
      target,
    );
    await this.#shows(member, (screen) => screen.includes(text));
    let enteredAt = 0;
    await this.#shows(member, (screen) => {
      if (screen.includes(answerOf(member, turn))) return true;
      if (performance.now() - enteredAt < ENTER_AGAIN_MS) return false;
      enteredAt = performance.now();
      void this.#tmux("send-keys", "-t", target, "Enter");
      return false;
    });
    if (!this.#ids.has(member))
      this.#ids.set(
        member,
        await until(() => (member.kind === "codex" ? this.#findRollout(text) : this.#findInDatabase(text))),
      );
  }

  pidOf(member: Member): Promise<string> {
    return this.#box.format(nameOf(member), "#{pane_pid}", "bare");
  }

  async #end(member: Member): Promise<void> {
    const pid = Number(await this.pidOf(member));
    process.kill(-pid, "SIGTERM");
    await until(() => !isRunning(pid), PATIENCE_MS);
    await this.#tmux("kill-session", "-t", `=${nameOf(member)}:`);
  }

  #findInDatabase(text: string): string | undefined {
    const database = openSqlite(join(this.#box.home, ".local/share/opencode/opencode.db"), {
      readonly: true,
    });
    const id = database.prepare("SELECT session_id FROM part WHERE instr(data, ?)").pluck().get(text);
    database.close();
    return id as string | undefined;
  }

  #findRollout(text: string): string | undefined {
    const folder = join(this.#box.home, ".codex/sessions");
    const [known, idIn] = [
      new Set(this.#ids.values()),
      (file: string) => /([\da-f-]{36})\.jsonl$/.exec(file)?.[1],
    ];
    const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter(
      (file) => idIn(file) && !known.has(idIn(file)),
    );
    return idIn(files.find((file) => readFileSync(join(folder, file), "utf8").includes(text)) ?? "");
  }

  async #shows(member: Member, isThere: (screen: string) => boolean): Promise<void> {
    const [name, deadline] = [nameOf(member), performance.now() + PATIENCE_MS];
    for (;;) {
      const screen = (await this.#look(name)).get(name) ?? "";
      if (isThere(screen)) return;
      if (performance.now() > deadline || screen.includes("Pane is dead"))
        throw new Error(`The bare script's ${member.kind} is stuck:\n${screen}`);
    }
  }

  /** One call of tmux reads every screen that is waited on. */
  #look(name: string): Promise<Map<string, string>> {
    this.#wanted.add(name);
    this.#nextLook ??= delay(LOOK_EVERY_MS).then(async () => {
      const names = [...this.#wanted];
      this.#wanted.clear();
      this.#nextLook = null;
      const words = names.flatMap((each) => [
        "capture-pane",
        "-p",
        "-J",
        "-t",
        `=${each}:`,
        ";",
        "display-message",
        "-p",
        "<end>",
        ";",
      ]);
      const screens = (await this.#tmux(...words)).stdout.split("<end>");
      return new Map(names.map((each, index) => [each, screens[index]]));
    });
    return this.#nextLook;
  }

  #tmux(...words: string[]) {
    return this.#box.tmux("bare", ...words);
  }
}

const nameOf = ({ number }: Member) => `agent-${number}`;
