import { z } from "zod";
import { CHALLENGE_PATH, KEY_FRAGMENT, SOCKET_PATH, toSign } from "../../protocol/admission.ts";
import { type PageKey, storedKeys, storeKey } from "./key-store.ts";

const TIMEOUT_MS = 10_000;
const Challenge = z.object({ challenge: z.string(), proof: z.string() });

const bytesOf = (text: string) => new TextEncoder().encode(text);
const hexOf = (bytes: Uint8Array) => [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
const sign = async (key: CryptoKey, text: string) =>
  hexOf(new Uint8Array(await crypto.subtle.sign("HMAC", key, bytesOf(text))));

const ask = (path: string) =>
  fetch(path, { cache: "no-store", credentials: "omit", signal: AbortSignal.timeout(TIMEOUT_MS) });

/** What lets that key in, as a query. Null if the server does not show that it knows the key. */
async function passFor(key: PageKey): Promise<string | null> {
  if (typeof key === "string") {
    const pass = `?${new URLSearchParams({ key })}`;
    return (await ask(SOCKET_PATH + pass)).status === 204 ? pass : null;
  }
  const nonce = hexOf(crypto.getRandomValues(new Uint8Array(16)));
  const { challenge, proof } = Challenge.parse(await (await ask(`${CHALLENGE_PATH}?nonce=${nonce}`)).json());
  if (proof !== (await sign(key, toSign("server", nonce)))) return null;
  return `?${new URLSearchParams({ challenge, proof: await sign(key, toSign("page", challenge)) })}`;
}

async function firstPass(keys: PageKey[]): Promise<string | null> {
  for (const key of keys) {
    const pass = await passFor(key);
    if (pass) return pass;
  }
  return null;
}

const importKey = async (text: string): Promise<PageKey> =>
  isSecureContext
    ? crypto.subtle.importKey("raw", bytesOf(text), { name: "HMAC", hash: "SHA-256" }, false, ["sign"])
    : text;

/** The page's side of the admission, to the server that it came from. */
export function createAdmission() {
  let own: PageKey | null = null;

  /** Any site can link to us with a made-up key, so only one that works is kept. */
  async function takeKeyFromAddress(): Promise<void> {
    if (!location.hash.startsWith(KEY_FRAGMENT)) return;
    const text = location.hash.slice(KEY_FRAGMENT.length);
    const key = text ? await importKey(text) : null;
    if (key && (await passFor(key))) {
      own = key;
      if (!(await firstPass(await storedKeys()))) await storeKey(key);
    }
    history.replaceState(history.state, "", location.pathname);
  }

  async function keys(): Promise<PageKey[]> {
    await takeKeyFromAddress();
    return [...(own ? [own] : []), ...(await storedKeys())];
  }

  return {
    /** The socket's query. Null if nothing may be said to whatever listens there now. */
    async pass(): Promise<string | null> {
      const all = await keys();
      return all.length === 0 ? "" : firstPass(all);
    },
    /** A page is not told why its socket was turned away, but it is told for a request of its own. */
    async whyTurnedAway(): Promise<"no-key" | "revoked" | null> {
      const all = await keys();
      if ((await firstPass(all)) || (await ask(SOCKET_PATH)).status !== 401) return null;
      return all.length === 0 ? "no-key" : "revoked";
    },
  };
}
