import { createHash, createHmac, timingSafeEqual } from "node:crypto";
import { type Challenge, toSign } from "../../../protocol/admission.ts";
import { newId } from "../../support/ids.ts";

const OPEN_CHALLENGES = 1000;

const digest = (text: string) => createHash("sha256").update(text).digest();
const sign = (key: string, text: string) => createHmac("sha256", key).update(text).digest("hex");

export const isSameSecret = (given: string | null, secret: string): boolean =>
  timingSafeEqual(digest(given ?? ""), digest(secret));

/** A browser keeps it for an address that may pass to another program, so it opens no other port of ours. */
export const pageKey = (secret: string, port: number): string => sign(secret, `port ${port}`);

/** The server's side of the admission. */
export class Doorkeeper {
  readonly #challenges = new Set<string>();

  challenge(key: string, nonce: string): Challenge {
    const [oldest = ""] = this.#challenges;
    if (this.#challenges.size >= OPEN_CHALLENGES) this.#challenges.delete(oldest);
    const challenge = newId(16);
    this.#challenges.add(challenge);
    return { challenge, proof: sign(key, toSign("server", nonce)) };
  }

  /** Beyond loopback a browser lets no page on plain HTTP sign, so the key itself is taken too. */
  admits(key: string, query: URLSearchParams): boolean {
    const challenge = query.get("challenge");
    if (challenge === null) return isSameSecret(query.get("key"), key);
    return (
      this.#challenges.delete(challenge) &&
      isSameSecret(query.get("proof"), sign(key, toSign("page", challenge)))
    );
  }
}
