import { createStore } from "zustand";
import type { Channel } from "../../protocol/channel.ts";
import { Client } from "../../protocol/client.ts";
import type { RestartRequest } from "../../protocol/messages.ts";
import type { Access } from "../../protocol/relays.ts";
import { failure, type Reply } from "../../protocol/reply.ts";
import { VERSION } from "../../protocol/version.ts";

const FIRST_RETRY_MS = 200;
const SLOWEST_RETRY_MS = { afterClose: 5000, afterRefusal: 30_000 };
const WELCOME_PATIENCE_MS = 5000;

type Refusal = { title: string; reason: string };

const TURNED_AWAY = {
  "no-key": {
    title: "Open the whole link",
    reason:
      "Open the link that “moorage serve” printed, with its secret. After that, a reload and a bookmark work in this browser. If the link is lost, “moorage serve --rotate” prints a new secret.",
  },
  revoked: {
    title: "This link no longer works",
    reason:
      "Its secret was replaced, or Moorage listens on another port. Open the new link, which “moorage serve” prints. Your sessions are not affected.",
  },
} satisfies Record<string, Refusal>;

type Connection = {
  /** Null until the supervisor has accepted us, and between connections. */
  client: Client | null;
  interrupted: boolean;
  /** A supervisor is there and has not answered for some seconds. The connection goes on waiting. */
  silent: boolean;
  refusal: Refusal | null;
  /** As of the last connection. */
  access: Access;
};

export type Transport = {
  /** Called again for each new connection. */
  open(): Channel;
  /** Asked when a channel closes unanswered, where that may mean that the page has no good key. */
  whyTurnedAway?(): Promise<keyof typeof TURNED_AWAY | null>;
  /** Where loading the page again brings the supervisor's own version of it. */
  reload?(): void;
  /** The cause of a refusal is mended on another machine, where nobody can ask this window to try again. */
  retriesRefusals?: boolean;
  /** Why a call fails between connections. */
  notConnected?: string;
};

export const NOT_CONNECTED = "This window is not connected to the supervisor.";

/** Connects until `signal` aborts. After a refusal, only `retryNow` tries again, unless the transport says otherwise. */
export function stayConnected(
  transport: Transport,
  signal: AbortSignal,
  onConnected: (client: Client) => void,
) {
  const connection = createStore<Connection>(() => ({
    client: null,
    interrupted: false,
    silent: false,
    refusal: null,
    access: "full",
  }));
  let retryMs = FIRST_RETRY_MS;
  let everConnected = false;
  let isBetweenTries = false;
  let latest: Client;
  let timer: ReturnType<typeof setTimeout> | undefined;

  async function refusalOf(client: Client): Promise<Refusal | null> {
    const { refusal: reason } = await client.closed;
    if (reason !== null)
      return { title: everConnected ? "This window cannot go on" : "Moorage cannot start", reason };
    const why = !(await client.ready).ok && !signal.aborted && (await transport.whyTurnedAway?.());
    return why ? TURNED_AWAY[why] : null;
  }

  async function connect() {
    clearTimeout(timer);
    isBetweenTries = false;
    const client = new Client(transport.open(), "window");
    latest = client;
    timer = setTimeout(() => connection.setState({ silent: true }), WELCOME_PATIENCE_MS);
    const welcome = await client.ready;
    clearTimeout(timer);
    if (welcome.ok) {
      retryMs = FIRST_RETRY_MS;
      everConnected = true;
      onConnected(client);
      connection.setState({
        client,
        interrupted: false,
        silent: false,
        refusal: null,
        access: welcome.access,
      });
    }

    const refusal = await refusalOf(client);
    isBetweenTries = true;
    retryMs = Math.min(retryMs, SLOWEST_RETRY_MS[refusal ? "afterRefusal" : "afterClose"]);
    if ((refusal === null || transport.retriesRefusals) && !signal.aborted)
      timer = setTimeout(connect, retryMs);
    retryMs *= 2;
    connection.setState({ client: null, interrupted: refusal === null, silent: false, refusal });
  }

  function retryNow(): void {
    if (!isBetweenTries || signal.aborted) return;
    connection.setState({ refusal: null });
    void connect();
  }

  /** Whatever carries this window does it, since a supervisor of another version takes no request. */
  async function restart(): Promise<Reply> {
    const channel = transport.open();
    const reply = await new Promise<Reply>((resolve) => {
      channel.listen({
        message: (text) => resolve(failure(JSON.parse(text).reason)),
        close: () => resolve({ ok: true }),
      });
      channel.send(JSON.stringify({ type: "restart", ...VERSION } satisfies RestartRequest));
    });
    retryNow();
    return reply;
  }

  const call: Client["call"] = async (...words) =>
    connection.getState().client?.call(...words) ?? failure(transport.notConnected ?? NOT_CONNECTED);

  void connect();
  signal.addEventListener("abort", () => {
    clearTimeout(timer);
    latest.close();
  });
  return { connection, call, retryNow, restart };
}
