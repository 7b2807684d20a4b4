/**
 * How a page gets its socket. The link leads it to a key, which it keeps for its own origin. At each connection
 * both sides sign the other's random text with that key, the server first. So the key is never sent again, and a
 * program that later listens on that port is told nothing.
 */
export const KEY_FRAGMENT = "#key=";
export const CHALLENGE_PATH = "/challenge";
export const SOCKET_PATH = "/socket";

/** The answer at `CHALLENGE_PATH?nonce=…`. A challenge can be answered once. */
export type Challenge = { challenge: string; proof: string };

/** Each side signs under its own name, so that neither can be made to answer for the other. */
export const toSign = (signer: "server" | "page", random: string): string => `${signer} ${random}`;
