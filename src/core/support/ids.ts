import { randomBytes } from "node:crypto";

export const newId = (bytes = 12): string => randomBytes(bytes).toString("hex");
