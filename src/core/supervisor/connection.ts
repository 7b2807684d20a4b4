import type { Channel } from "../../protocol/channel.ts";
import { classifyInput } from "../../protocol/input.ts";
import { LIMITS, TOO_LARGE } from "../../protocol/limits.ts";
import { ClientMessage, type Origin, type SupervisorMessage } from "../../protocol/messages.ts";
import type { SessionRef } from "../../protocol/names.ts";
import type { InputOf } from "../../protocol/operations.ts";
import type { StateOf, Topic } from "../../protocol/topics.ts";
import { versionRefusal } from "../../protocol/version.ts";
import type { TerminalSize } from "../machine/machine.ts";
import type { Claimant } from "../sessions/claimants.ts";
import type { Viewer } from "../terminals/viewer.ts";
import type { Core } from "./core.ts";
import { agentBehind } from "./delegation.ts";
import { type Caller, type Dispatch, describeIssues } from "./dispatcher.ts";
import { Outbox } from "./outbox.ts";
import type { Publisher } from "./publisher.ts";
import { refuse } from "./transports/channels.ts";

/** One client, whichever transport it came by. Closing it releases all that it opened, and ends nothing. */
export class Connection {
  #isWindow = false;
  #window = {
    visible: true,
    focused: false,
    readable: [] as string[],
    activeProjectId: null as string | null,
  };
  #origin: Origin | undefined;
  #pid = process.pid;
  #heardAt: number | null = null;
  #withdraw: (onPurpose: boolean) => void = () => {};
  readonly #channel: Channel;
  readonly #core: Core;
  readonly #dispatch: Dispatch;
  readonly #publisher: Publisher;
  readonly #viewers = new Map<number, Viewer>();
  readonly #calls = new Map<number, AbortController>();
  readonly #outbox = new Outbox(
    (text) => this.#channel.send(text),
    () => this.close(),
  );
  readonly #push = (topic: Topic, state: StateOf<Topic>) => this.#outbox.addState(topic, state);
  #phase: "new" | "greeted" | "closed" = "new";

  constructor(channel: Channel, core: Core, dispatch: Dispatch, publisher: Publisher) {
    this.#channel = channel;
    this.#core = core;
    this.#dispatch = dispatch;
    this.#publisher = publisher;
  }

  /** What arrived earlier is handled at once, which may close it before this returns. */
  serve(onClose: () => void): void {
    this.#channel.listen({
      message: (text) => this.#receive(text),
      close: () => {
        this.#release();
        onClose();
      },
    });
  }

  close(): void {
    this.#release();
    this.#channel.close();
  }

  #report(report: InputOf<"window.report">): void {
    const before = this.#window;
    const {
      visible = before.visible,
      focused = before.focused,
      readable = before.readable,
      activeProjectId = before.activeProjectId,
    } = report;
    this.#window = { visible, focused, readable, activeProjectId };
    for (const viewer of this.#viewers.values()) this.#show(viewer);
    this.#core.attention.see(this, visible && focused ? readable : []);
  }

  #show(viewer: Viewer): void {
    const { visible, readable } = this.#window;
    this.#core.terminals.setVisible(
      viewer,
      visible && readable.includes(this.#core.layout.nodeOf(viewer.ref)?.id ?? ""),
    );
  }

  async #openStream(stream: number, session: SessionRef, size: TerminalSize): Promise<void> {
    if (this.#viewers.has(stream)) throw new Error(`Stream ${stream} is already open.`);
    const { viewer, attached } = this.#core.terminals.open(session, size, {
      output: (data) => this.#send({ type: "output", stream, data }),
      gap: () => this.#send({ type: "gap", stream }),
      closed: (why) => {
        this.#viewers.delete(stream);
        // The node's new state goes first, so that the client knows why.
        this.#publisher.flush();
        this.#send({ type: "closed", stream, why });
      },
    });
    this.#viewers.set(stream, viewer);
    this.#show(viewer);
    await attached.finally(() => viewer.closed && this.#viewers.delete(stream));
  }

  #receive(text: string): void {
    if (this.#phase === "closed") return;
    const parsed = parseMessage(text);
    if (typeof parsed === "string") this.#refuse(parsed);
    else if (parsed.type === "hello") this.#greet(parsed);
    else if (parsed.type === "via" && this.#phase === "new") this.#pid = parsed.pid;
    else if (this.#phase === "new") this.#refuse("The first message must be a hello.");
    else if (parsed.type === "call") void this.#call(parsed);
    else this.#handle(parsed);
  }

  #greet({ version, release, kind, origin }: Extract<ClientMessage, { type: "hello" }>): void {
    const refusal = versionRefusal({ protocol: version, release }, process.pid);
    if (refusal) {
      this.#refuse(refusal);
      return;
    }
    if (this.#phase === "greeted") return;
    this.#phase = "greeted";
    this.#origin = origin;
    this.#isWindow = kind === "window";
    if (kind === "daemon") this.#heardAt = this.#core.clock.now();
    if (kind !== "command") this.#withdraw = this.#core.claimants.add(() => this.#describe(kind));
    this.#send({ type: "welcome" });
  }

  #describe(kind: Claimant["kind"]): Claimant {
    return {
      kind,
      pid: this.#pid,
      holds: new Set([...this.#viewers.values()].map(({ ref }) => ref.run)),
      visible: this.#window.visible,
      activeProjectId: this.#window.activeProjectId,
      heardAt: this.#heardAt,
      focus: (nodeId) => this.#send({ type: "focus", nodeId }),
    };
  }

  #handle(message: Exclude<ClientMessage, { type: "hello" | "call" }>): void {
    if (message.type === "subscribe") {
      this.#outbox.forget(message.topic);
      this.#publisher.subscribe(message.topic, this.#push);
      if (message.topic === "questions" && this.#isWindow) this.#core.machines.connectUnasked();
      return;
    }

    if (message.type === "read") this.#outbox.wasRead(message.length);
    if (message.type === "stop") this.#calls.get(message.id)?.abort();
    if (message.type === "leave") this.#withdraw(true);
    if (message.type === "heartbeat") this.#heardAt &&= this.#core.clock.now();
    if (!("stream" in message)) return;
    const viewer = this.#viewers.get(message.stream);
    const { terminals } = this.#core;
    if (!viewer) return;
    if (message.type === "input") void this.#write(viewer, message);
    else if (message.type === "resume") viewer.input.resume();
    else if (message.type === "resize") terminals.resize(viewer, { cols: message.cols, rows: message.rows });
    else if (message.type === "ack") viewer.acknowledge(message.length);
    else {
      this.#viewers.delete(message.stream);
      terminals.leave(viewer);
    }
  }

  async #write(viewer: Viewer, { stream, data }: Extract<ClientMessage, { type: "input" }>): Promise<void> {
    const { typed } = classifyInput(data);
    await this.#core.terminals.write(viewer, data);
    if (typed) this.#send({ type: "settled", stream });
  }

  async #call({ id, name, input }: Extract<ClientMessage, { type: "call" }>): Promise<void> {
    const stop = new AbortController();
    this.#calls.set(id, stop);
    let agent: Promise<string | null> | undefined;
    const cause = { by: this.#isWindow ? "you" : "the command line", reason: "It was asked for." };
    const caller: Caller = {
      cause,
      isPerson: this.#isWindow,
      agent: () => {
        agent ??= agentBehind(this.#core, this.#origin).then((found) => {
          if (found)
            cause.by = `the agent ${this.#core.layout.findNode(found)?.session.name ?? "outside Moorage"}`;
          return found;
        });
        return agent;
      },
      signal: stop.signal,
      progress: (part) => this.#send({ type: "progress", id, part }),
      report: (window) => this.#report(window),
      openStream: (...words) => this.#openStream(...words),
    };
    const reply = await this.#dispatch(this.#core, caller, name, input);
    this.#calls.delete(id);
    this.#publisher.flush();
    this.#send({ type: "reply", id, reply });
  }

  #refuse(reason: string): void {
    this.#release();
    refuse(this.#channel, reason);
  }

  #release(): void {
    this.#phase = "closed";
    this.#withdraw(false);
    this.#core.attention.see(this, []);
    for (const call of this.#calls.values()) call.abort();
    this.#publisher.unsubscribe(this.#push);
    for (const viewer of this.#viewers.values()) this.#core.terminals.leave(viewer);
    this.#viewers.clear();
  }

  #send(message: SupervisorMessage): void {
    if (this.#phase !== "closed") this.#outbox.add(JSON.stringify(message));
  }
}

/** Returns a sentence if the text is no message. */
function parseMessage(text: string): ClientMessage | string {
  if (text.length > LIMITS.messageBytes) return TOO_LARGE;
  try {
    const parsed = ClientMessage.safeParse(JSON.parse(text));
    return parsed.success ? parsed.data : `A message was malformed. ${describeIssues(parsed.error)}`;
  } catch {
    return "A message was not JSON.";
  }
}
