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
