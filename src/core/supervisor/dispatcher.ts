import { describeIssues } from "../../protocol/issues.ts";
import { ONLY_WATCHING } from "../../protocol/message-text.ts";
import type { SessionRef } from "../../protocol/names.ts";
import { type InputOf, type OperationName, type OutputOf, operations } from "../../protocol/operations.ts";
import { attempt, type Reply } from "../../protocol/reply.ts";
import type { Cause } from "../store/ledger.ts";
import { whyUnwritable } from "../store/profile-files.ts";
import type { View } from "../terminals/viewer.ts";
import type { Core } from "./core.ts";
import { assertDelegated, deedsOf } from "./delegation.ts";
import { VIEWED_OPERATIONS, type Viewing } from "./viewing/operations.ts";
import type { Sight } from "./viewing/sight.ts";

/** The client that asked. */
export type Caller<Name extends OperationName = OperationName> = {
  cause: Cause;
  /** It is a window, and not a command. */
  isPerson: boolean;
  /** Null unless it may only watch. */
  sight: Sight | null;
  /** The agent that is calling, if one is. */
  agent(): Promise<string | null>;
  /** Aborts when it asks for this call to stop, or goes. */
  signal: AbortSignal;
  progress(part: OutputOf<Name>): void;
  report(window: InputOf<"window.report">): void;
  openStream(stream: number, session: SessionRef, view: View): Promise<void>;
};

// biome-ignore lint/suspicious/noConfusingVoidType: an operation without output may end in any call that returns nothing.
type Result<Name extends OperationName> = object extends OutputOf<Name> ? void : OutputOf<Name>;

/** It refuses by throwing an error whose message is a sentence for people. */
type Handler<Name extends OperationName> = (
  core: Core,
  input: InputOf<Name>,
  caller: Caller<Name>,
) => Result<Name> | Promise<Result<Name>>;

/** What `operations/<subject>.ts` exports as `handlers`: one for each operation named `<subject>.<verb>`. */
export type Handlers<Subject extends string> = {
  [Name in Extract<OperationName, `${Subject}.${string}`>]: Handler<Name>;
};

export type Dispatch = (core: Core, caller: Caller, name: string, input: unknown) => Promise<Reply>;

const NEED_NO_PROFILE = ["session.end", "process.end", "machine.connect"];

/** Loads every handler now, since an upgrade may remove its file. Input and rights are checked here, once. */
export async function loadDispatcher(): Promise<Dispatch> {
  const subjects = new Set(Object.keys(operations).map((name) => name.split(".")[0]));
  const files = await Promise.all([...subjects].map((subject) => import(`./operations/${subject}.ts`)));
  const handlers: Record<OperationName, Handler<OperationName>> = Object.assign(
    {},
    ...files.map((file) => file.handlers),
  );

  return (core, caller, name, input) =>
    attempt(async () => {
      if (!Object.hasOwn(operations, name))
        throw new Error(`This supervisor has no operation "${name}". If it is an older one, restart it.`);
      const operation = operations[name as OperationName];
      const viewing = VIEWED_OPERATIONS[name as OperationName] as Viewing<OperationName> | null;
      if (caller.sight && !viewing) throw new Error(ONLY_WATCHING);
      if (operation.right === "write" && core.role === "read-only") {
        throw new Error(
          "The supervisor holds this profile but does not answer, so nothing can be changed. Continue or end it, and try again.",
        );
      }
      if (operation.right === "write" && !core.isWritable && !NEED_NO_PROFILE.includes(name))
        throw new Error(
          `${whyUnwritable(core.profile) ?? "The profile cannot be written."} Sessions can be listed and ended, and nothing else can be changed.`,
        );
      const parsed = operation.input.safeParse(input);
      if (!parsed.success) throw new Error(describeIssues(parsed.error));
      const run = async (given: InputOf<OperationName>) =>
        (await handlers[name as OperationName](core, given, caller)) ?? {};
      if (caller.sight && viewing) return viewing(caller.sight, parsed.data, run);
      // Any other handler begins at once, so that it has opened its stream before the next message is read.
      for (const deed of deedsOf(core, name as OperationName, parsed.data))
        assertDelegated(core, await caller.agent(), deed);
      return run(parsed.data);
    });
}
