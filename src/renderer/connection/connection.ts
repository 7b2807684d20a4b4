import { create } from "zustand";
import { Client } from "../../protocol/client.ts";
import type { InputOf, OperationName, ReplyOf } from "../../protocol/operations.ts";
import { failure } from "../../protocol/reply.ts";
import { showToast } from "../ui/toasts.ts";
import { isLinkRevoked, openChannel } from "./transport.ts";

const FIRST_RETRY_MS = 200;
const SLOWEST_RETRY_MS = 5000;
const WELCOME_PATIENCE_MS = 5000;

type Refusal = { title: string; reason: string };

const REVOKED: Refusal = {
  title: "This link no longer works",
  reason:
    "Its secret was replaced. Open the new link, which “moorage serve” prints. Your sessions are not affected.",
};

type Connection = {
  /** Null until the supervisor has accepted us, and between connections. */
  client: Client | null;
  interrupted: boolean;
  /** A supervisor is there and has not answered for some seconds. The connection goes on waiting. */
  silent: boolean;
  refusal: Refusal | null;
};

export const useConnection = create<Connection>(() => ({
  client: null,
  interrupted: false,
  silent: false,
  refusal: null,
}));

let endPause = () => {};

export function retryNow(): void {
  useConnection.setState({ refusal: null });
  endPause();
}

/** Connects for as long as the window lives. After a refusal, only `retryNow` tries again. */
export function stayConnected(onConnected: (client: Client) => void): void {
  let retryMs = FIRST_RETRY_MS;
  let everConnected = false;

  async function refusalOf(client: Client): Promise<Refusal | null> {
    const { refusal: reason } = await client.closed;
    if (reason !== null)
      return { title: everConnected ? "This window cannot go on" : "Moorage cannot start", reason };
    return !(await client.ready).ok && (await isLinkRevoked()) ? REVOKED : null;
  }

  async function connect() {
    endPause = () => {};
    const client = new Client(openChannel(), "window");
    const patience = setTimeout(() => useConnection.setState({ silent: true }), WELCOME_PATIENCE_MS);
    const { ok } = await client.ready;
    clearTimeout(patience);
    if (ok) {
      retryMs = FIRST_RETRY_MS;
      everConnected = true;
      useConnection.setState({ client, interrupted: false, silent: false, refusal: null });
      onConnected(client);
    }

    const refusal = await refusalOf(client);
    useConnection.setState({ client: null, interrupted: refusal === null, silent: false, refusal });
    const timer = refusal === null ? setTimeout(connect, retryMs) : undefined;
    retryMs = Math.min(retryMs * 2, SLOWEST_RETRY_MS);
    endPause = () => {
      clearTimeout(timer);
      void connect();
    };
  }

  void connect();
}

export async function call<Name extends OperationName>(
  name: Name,
  input: InputOf<Name>,
): Promise<ReplyOf<Name>> {
  const { client } = useConnection.getState();
  return client ? client.call(name, input) : failure("This window is not connected to the supervisor.");
}

/** For actions with no place of their own to show a failure. */
export async function callOrReport<Name extends OperationName>(
  failureTitle: string,
  name: Name,
  input: InputOf<Name>,
): Promise<ReplyOf<Name>> {
  const reply = await call(name, input);
  if (!reply.ok) showToast({ tone: "failure", title: failureTitle, details: [reply.reason] });
  return reply;
}
