import { create } from "zustand";
import { Client } from "../../protocol/client.ts";
import type { InputOf, OperationName, ReplyOf } from "../../protocol/operations.ts";
import { failure } from "../../protocol/reply.ts";
import { showToast } from "../ui/toasts.ts";
import { openChannel } from "./transport.ts";

const FIRST_RETRY_MS = 200;
const SLOWEST_RETRY_MS = 5000;

type Connection = {
  /** Null until the supervisor has accepted us, and between connections. */
  client: Client | null;
  interrupted: boolean;
  refusal: string | null;
};

export const useConnection = create<Connection>(() => ({ client: null, interrupted: false, refusal: null }));

let endPause = () => {};

export function retryNow(): void {
  useConnection.setState({ refusal: null });
  endPause();
}

/** Connects for as long as the window lives. After a refusal, only `retryNow` tries again. */
export function stayConnected(onConnected: (client: Client) => void): void {
  let retryMs = FIRST_RETRY_MS;

  async function connect() {
    endPause = () => {};
    const client = new Client(openChannel(), "window");
    if ((await client.ready).ok) {
      retryMs = FIRST_RETRY_MS;
      useConnection.setState({ client, interrupted: false, refusal: null });
      onConnected(client);
    }

    const { refusal } = await client.closed;
    useConnection.setState({ client: null, interrupted: refusal === null, refusal });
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
