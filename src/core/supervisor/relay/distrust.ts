import { z } from "zod";
import { UNREAD } from "../../../protocol/channel.ts";
import { LIMITS } from "../../../protocol/limits.ts";
import { restored, rowsIn, withoutStretches } from "../../../protocol/long-lists.ts";
import { readClientMessage, StreamEnd, type SupervisorMessage } from "../../../protocol/messages.ts";
import { Cells } from "../../../protocol/operations/profile.ts";
import { type OperationName, operations } from "../../../protocol/operations.ts";
import { Access } from "../../../protocol/relays.ts";
import { failure } from "../../../protocol/reply.ts";
import { EmojiJoining } from "../../../protocol/terminals.ts";
import { type StateOf, type Topic, topics } from "../../../protocol/topics.ts";

const [id, stream] = [z.int(), z.int()];
const Reason = z.string().max(100_000);

const HostMessage = z.discriminatedUnion("type", [
  z.object({ type: z.literal("welcome"), access: Access }),
  z.object({ type: z.literal("refused"), reason: Reason }),
  z.object({
    type: z.literal("reply"),
    id,
    reply: z.discriminatedUnion("ok", [
      z.looseObject({ ok: z.literal(true) }),
      z.object({ ok: z.literal(false), reason: Reason }),
    ]),
  }),
  z.object({ type: z.literal("progress"), id, part: z.looseObject({}) }),
  z.object({ type: z.literal("state"), topic: z.enum(Object.keys(topics) as Topic[]), state: z.unknown() }),
  z.object({ type: z.literal("focus"), nodeId: z.string() }),
  z.object({ type: z.literal("sized"), stream, size: z.object({ cols: Cells, rows: Cells }).nullable() }),
  z.object({ type: z.literal("emoji"), stream, joining: EmojiJoining }),
  z.object({ type: z.literal("output"), stream, data: z.string() }),
  z.object({ type: z.literal("settled"), stream }),
  z.object({ type: z.literal("gap"), stream }),
  z.object({ type: z.literal("closed"), stream, why: StreamEnd }),
]) satisfies z.ZodType<SupervisorMessage>;

/** A login question must be ssh's own, and a host's relays are none of ours. */
const NEVER_ASKED: Topic[] = ["questions", "relays"];

/** Far more than a supervisor sends a terminal that has not caught up. */
const MOST_UNSHOWN = 8 * 1024 * 1024;

const firstIssue = ({ issues: [issue] }: z.ZodError): string =>
  `${issue?.path.join(".") || "it"}: ${issue?.message}`.slice(0, 300);

function parse<Value>(schema: z.ZodType<Value>, value: unknown, what: string): Value {
  const parsed = schema.safeParse(value);
  if (!parsed.success) throw new Error(`${what} is malformed (${firstIssue(parsed.error)}).`);
  return parsed.data;
}

/** Follows one connection to another machine's supervisor, and holds all that it sends against what was asked of it. */
export class Distrust {
  isWelcome = false;
  readonly #calls = new Map<number, OperationName>();
  /** Null until the first has come. */
  readonly #states = new Map<Topic, StateOf<Topic> | null>();
  /** By stream. */
  readonly #unshown = new Map<number, number>();
  readonly #lengths = new WeakMap<object, number>();
  #unread = 0;

  /** Notes a message of our client. */
  letsOut(text: string): boolean {
    const message = readClientMessage(text);
    // The host refuses it.
    if (typeof message === "string") return true;
    if (message.type === "read") this.#unread -= message.length;
    if (message.type === "ack") this.#owe(message.stream, -message.length);
    if (message.type === "detach") this.#unshown.delete(message.stream);
    if (message.type === "call" && Object.hasOwn(operations, message.name)) {
      this.#calls.set(message.id, message.name as OperationName);
      const attach =
        message.name === "window.attach" && operations[message.name].input.safeParse(message.input).data;
      if (attach) this.#unshown.set(attach.stream, 0);
    }
    if (message.type !== "subscribe") return true;
    if (NEVER_ASKED.includes(message.topic)) return false;
    this.#states.set(message.topic, this.#states.get(message.topic) ?? null);
    return true;
  }

  /** Gives the text to pass on, the host's refusal, or null for nothing. It throws if the host cannot be listened to any more. */
  check(text: string): string | { refusal: string } | null {
    const message = parse(HostMessage, readJson(text), "a message");
    if (message.type === "refused") return { refusal: message.reason.slice(0, 2000) };
    if (this.isWelcome === (message.type === "welcome")) throw new Error("its welcome is out of order.");
    this.isWelcome = true;
    // It would take the keyboard from whatever is being typed here.
    if (message.type === "focus") return null;
    if (message.type === "state") this.#checkState(message.topic, message.state);
    if (message.type === "progress") parse(this.#outputOf(message.id), message.part, "a progress report");
    if (message.type === "output") this.#owe(message.stream, message.data.length);
    if (message.type === "closed") this.#unshown.delete(message.stream);
    const passed = message.type === "reply" ? this.#checkReply(message, text) : text;
    this.#unread += passed.length;
    if (this.#unread > UNREAD.cutOffAbove) throw new Error("it sends faster than this can read.");
    return passed;
  }

  #outputOf(id: number): z.ZodType {
    const name = this.#calls.get(id);
    if (!name) throw new Error("it answered what was not asked.");
    return operations[name].output;
  }

  #checkReply({ id, reply }: { id: number; reply: { ok: boolean } }, text: string): string {
    const output = this.#outputOf(id);
    this.#calls.delete(id);
    const error = reply.ok && output.safeParse(reply).error;
    if (!error) return text;
    const reason = `Its answer was malformed (${firstIssue(error)}), so what it did is not known.`;
    return JSON.stringify({ type: "reply", id, reply: failure(reason) } satisfies SupervisorMessage);
  }

  #checkState(topic: Topic, sent: unknown): void {
    const before = this.#states.get(topic);
    if (before === undefined) throw new Error(`it sent ${topic}, which was not asked for.`);
    const abridged = [topic, sent as StateOf<Topic>, before ?? undefined] as const;
    parse<unknown>(topics[topic], withoutStretches(...abridged), topic);
    const state = restored(...abridged);
    const rows = rowsIn(topic, state);
    const length = rows.reduce((sum, row) => sum + this.#lengthOf(row), 0);
    if (rows.length > LIMITS.rows || length > LIMITS.relayedMessageLength)
      throw new Error(`its list of ${topic} is past the limit.`);
    this.#states.set(topic, state);
  }

  #lengthOf(row: object): number {
    const length = this.#lengths.get(row) ?? JSON.stringify(row).length;
    this.#lengths.set(row, length);
    return length;
  }

  #owe(stream: number, length: number): void {
    const before = this.#unshown.get(stream);
    if (before === undefined) return;
    if (before + length > MOST_UNSHOWN) throw new Error("it floods a terminal.");
    this.#unshown.set(stream, Math.max(0, before + length));
  }
}

function readJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new Error(`a line is not JSON (${JSON.stringify(text.slice(0, 80))}).`);
  }
}
