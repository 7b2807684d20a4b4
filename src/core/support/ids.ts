import { createHash, randomBytes } from "node:crypto";

export const newId = (bytes = 12): string => randomBytes(bytes).toString("hex");

/** A short name that is the same whenever the text is. */
export const fingerprint = (text: string, length: number): string =>
  createHash("sha256").update(text).digest("hex").slice(0, length);
