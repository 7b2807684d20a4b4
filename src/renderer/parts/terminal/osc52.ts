/** The text that an OSC 52 sequence (`targets;base64`) copies, or null if it asks to read or is malformed. */
export function copiedText(payload: string): string | null {
  const encoded = /^[^;]*;([A-Za-z0-9+/]+={0,2})$/.exec(payload)?.[1];
  if (!encoded) return null;
  try {
    return new TextDecoder().decode(Uint8Array.from(atob(encoded), (byte) => byte.charCodeAt(0)));
  } catch {
    return null;
  }
}
