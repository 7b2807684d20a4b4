/** The number that POSIX `cksum` prints for a text. Its CRC is not the one that zlib has. */
export function cksum(text: string): number {
  let crc = 0;
  function take(byte: number) {
    crc ^= byte << 24;
    for (let bit = 0; bit < 8; bit++) crc = (crc << 1) ^ (crc < 0 ? 0x04c11db7 : 0);
  }
  const bytes = Buffer.from(text);
  for (const byte of bytes) take(byte);
  for (let length = bytes.length; length > 0; length >>>= 8) take(length & 0xff);
  return ~crc >>> 0;
}
