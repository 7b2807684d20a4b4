import type { ProfileFacts } from "./profiles.ts";
import type { Tokens } from "./tokens.ts";

const BYTE_UNITS = ["B", "KB", "MB", "GB", "TB"];

/** In powers of 1024, as `top`, `free` and Activity Monitor count. */
export function formatBytes(bytes: number): string {
  let value = bytes;
  let unit = 0;
  while (value >= 1023.5 && unit < BYTE_UNITS.length - 1) {
    value /= 1024;
    unit++;
  }
  const precise = unit >= 3 || (unit === 2 && value < 9.95);
  return `${value.toFixed(precise ? 1 : 0)} ${BYTE_UNITS[unit]}`;
}

export function formatDuration(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  if (seconds < 60) return `${seconds} s`;
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return `${minutes} min`;
  const hours = Math.floor(minutes / 60);
  if (hours >= 48) return `${Math.floor(hours / 24)} days`;
  return hours < 10 && minutes % 60 ? `${hours} h ${minutes % 60} min` : `${hours} h`;
}

/** It takes a while to make, and most commands need none. */
let compact: Intl.NumberFormat | undefined;

export function formatTokens({ input, cached, output }: Tokens): string {
  compact ??= new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
  return compact.format(input + cached + output);
}

export const plural = (count: number, one: string, many = `${one}s`): string =>
  `${count} ${count === 1 ? one : many}`;

/** A sum with an unmeasured part is itself not measured. */
export function sumOrNull(values: Iterable<number | null>): number | null {
  let sum = 0;
  for (const value of values) {
    if (value === null) return null;
    sum += value;
  }
  return sum;
}

const UNITS = "kmgt";

/** Reads `4G`, `4GB`, `4 GiB`, `500m` or `1.5g`, all in powers of 1024. Null for anything else, a bare number too. */
export function parseSize(text: string): number | null {
  // A comma with three digits after it could be either a decimal mark or a separator.
  const [, amount, unit] =
    /^(\d+(?:\.\d+|,\d{1,2})?|\.\d+)\s*([kmgt])(?:i?b?)$/.exec(text.trim().toLowerCase()) ?? [];
  if (!amount || !unit) return null;
  const bytes = Math.round(Number(amount.replace(",", ".")) * 1024 ** (UNITS.indexOf(unit) + 1));
  return bytes > 0 && Number.isSafeInteger(bytes) ? bytes : null;
}

export const nameOf = ({ host }: ProfileFacts): string => host ?? "another machine";

export const takeoverTerms = (profile: ProfileFacts): string =>
  `Taking it over moves its projects and nodes here, beside yours. Agents that still run on ${nameOf(profile)} go on running there, and waking one here would start a second copy.`;
