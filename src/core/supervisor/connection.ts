import type { Channel, ChannelListener } from "../../protocol/channel.ts";
import { LIMITS } from "../../protocol/limits.ts";
import {
  type ClientMessage,
  type Origin,
  readClientMessage,
  type SupervisorMessage,
} from "../../protocol/messages.ts";
import type { InputOf } from "../../protocol/operations.ts";
import type { Guests } from "../../protocol/relays.ts";
import { reasonOf } from "../../protocol/reply.ts";
import type { StateOf, Topic } from "../../protocol/topics.ts";
import { versionRefusal } from "../../protocol/version.ts";
import type { Claimant } from "../sessions/claimants.ts";
import type { Core } from "./core.ts";
import { agentBehind } from "./delegation.ts";
import type { Caller, Dispatch } from "./dispatcher.ts";
import { Outbox } from "./outbox.ts";
import type { Publisher } from "./publisher.ts";
import { type Guest, othersThan } from "./relay/guests.ts";
import { AttachedStreams, type Streams } from "./streams.ts";
import { openChannel, refuse } from "./transports/channels.ts";
import { Sight } from "./viewing/sight.ts";
import { ViewedStreams } from "./viewing/streams.ts";
import { confined, maySubscribe } from "./viewing/topics.ts";

type Hello = Extract<ClientMessage, { type: "hello" }>;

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
  /** Set if it came through `moorage relay`, and the second if it may only watch. */
  #guest: Guest | null = null;
  #sight: Sight | null = null;
  /** Set once it has asked for another Moorage, which then gets all that it sends. */
  #carried: ChannelListener | null = null;
  #streams: Streams;
  readonly #attached: AttachedStreams;
  readonly #isOwn: boolean;
  readonly #channel: Channel;
  readonly #core: Core;
  readonly #dispatch: Dispatch;
  readonly #publisher: Publisher;
  readonly #calls = new Map<number, AbortController>();
  #callsInHand = 0;
  readonly #outbox = new Outbox(
    (text) => this.#channel.send(text),
    () => this.close(),
  );
  readonly #push = (topic: Topic, state: StateOf<Topic>) => {
    const own = topic === "guests" ? othersThan(this.#guest, state as Guests) : state;
    this.#outbox.addState(topic, this.#sight ? confined(this.#sight, topic, state) : own);
  };
  #phase: "new" | "greeted" | "closed" = "new";

  constructor(channel: Channel, core: Core, dispatch: Dispatch, publisher: Publisher, isOwn = false) {
    this.#isOwn = isOwn;
    this.#channel = channel;
    this.#core = core;
    this.#dispatch = dispatch;
    this.#publisher = publisher;
    this.#attached = new AttachedStreams(core, (message) => this.#send(message));
    this.#streams = this.#attached;
  }

  /** What arrived earlier is handled at once, which may close it before this returns. */
  serve(onClose: () => void): void {
    this.#channel.listen({
      message: (text) => (this.#carried ? this.#carried.message(text) : this.#receive(text)),
      close: () => {
        this.#release();
        this.#carried?.close();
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
    this.#attached.setWatched(visible ? readable : []);
    this.#core.attention.see(this, visible && focused ? readable : []);
  }

  #receive(text: string): void {
    if (this.#phase === "closed") return;
    const parsed = readClientMessage(text);
    if (typeof parsed === "string") this.#refuse(parsed);
    else if (parsed.type === "hello") this.#hear(parsed);
    else if (parsed.type === "via" && this.#phase === "new") this.#pid = parsed.pid;
    else if (parsed.type === "carry" && this.#phase === "new") this.#carry(parsed.destination);
    else if (this.#phase === "new") this.#refuse("The first message must be a hello.");
    else if (parsed.type === "call") void this.#call(parsed);
    else this.#handle(parsed);
  }

  #carry(destination: string): void {
    const { channel, incoming } = openChannel(this.#channel);
    this.#carried = incoming;
    void this.#core.relays.carry(destination, channel);
  }

  /** Only the first counts, so that a guest cannot trade its pass for another. */
  #hear(hello: Hello): void {
    try {
      if (this.#phase === "new") this.#greet(hello);
    } catch (error) {
      this.#refuse(reasonOf(error));
    }
  }

  #greet({ version, release, kind, origin, pass }: Hello): void {
    const refusal = versionRefusal({ protocol: version, release }, process.pid);
    if (refusal) throw new Error(refusal);
    this.#guest = pass ? this.#core.guests.enter(pass, (reason) => this.#refuse(reason)) : null;
    const { access = "full", projectId = null } = this.#guest ?? {};
    this.#phase = "greeted";
    this.#origin = origin;
    this.#pid = pass?.pid ?? this.#pid;
    this.#isWindow = kind === "window";
    if (kind === "daemon") this.#heardAt = this.#core.clock.now();
    if (access !== "full") {
      this.#sight = new Sight(this.#core, projectId);
      this.#streams = new ViewedStreams(this.#core.onlookers, (message) => this.#send(message));
    } else if (kind !== "command") this.#withdraw = this.#core.claimants.add(() => this.#describe(kind));
    this.#send({ type: "welcome", access });
  }

  #describe(kind: Claimant["kind"]): Claimant {
    return {
      kind,
      pid: this.#pid,
      holds: this.#attached.runs,
      visible: this.#window.visible,
      activeProjectId: this.#window.activeProjectId,
      heardAt: this.#isOwn && this.#heardAt ? this.#core.clock.now() : this.#heardAt,
      focus: this.#guest ? null : (nodeId, relay) => this.#send({ type: "focus", nodeId, relay }),
    };
  }

  #handle(message: Exclude<ClientMessage, { type: "hello" | "call" }>): void {
    if (message.type === "subscribe") this.#subscribe(message.topic);
    if (message.type === "read") this.#outbox.wasRead(message.length);
    if (message.type === "stop") this.#calls.get(message.id)?.abort();
    if (message.type === "leave") this.#withdraw(true);
    if (message.type === "heartbeat") this.#heardAt &&= this.#core.clock.now();
    if ("stream" in message) this.#streams.handle(message);
  }

  #subscribe(topic: Topic): void {
    if (this.#sight && !maySubscribe(this.#sight, topic)) return;
    this.#outbox.forget(topic);
    this.#publisher.subscribe(topic, this.#push);
    if (topic === "questions" && this.#isWindow) this.#core.machines.connectUnasked();
  }

  async #call({ id, name, input }: Extract<ClientMessage, { type: "call" }>): Promise<void> {
    if (this.#sight && this.#callsInHand >= LIMITS.viewerCalls)
      return this.#refuse(`A viewer can have ${LIMITS.viewerCalls} requests under way at once.`);
    const stop = new AbortController();
    this.#calls.set(id, stop);
    this.#callsInHand++;
    let agent: Promise<string | null> | undefined;
    const by = this.#guest?.key ? this.#guest.name : this.#isWindow ? "you" : "the command line";
    const cause = { by, reason: "It was asked for." };
    const caller: Caller = {
      cause,
      isPerson: this.#isWindow,
      sight: this.#sight,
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
      openStream: (...words) => this.#streams.open(...words),
    };
    const reply = await this.#dispatch(this.#core, caller, name, input);
    this.#calls.delete(id);
    this.#callsInHand--;
    this.#send({ type: "reply", id, reply });
  }

  #refuse(reason: string): void {
    this.#release();
    refuse(this.#channel, reason);
  }

  #release(): void {
    this.#phase = "closed";
    this.#withdraw(false);
    if (this.#guest) this.#core.guests.leave(this.#guest);
    this.#core.attention.see(this, []);
    for (const call of this.#calls.values()) call.abort();
    this.#publisher.unsubscribe(this.#push);
    this.#streams.closeAll();
  }

  #send(message: SupervisorMessage): void {
    // What has changed goes first, so that the client knows of the node that is meant, or why its terminal closed.
    if (message.type === "reply" || message.type === "closed") this.#publisher.flush();
    if (this.#phase !== "closed") this.#outbox.add(JSON.stringify(message));
  }
}
