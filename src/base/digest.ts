import { createHash } from "node:crypto";

/** The first 128 bits of SHA-256, in hexadecimal. */
export function digest(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("hex").slice(0, 32);
}

/** SHA-256 over each item's id and hash, in order. */
export function fingerprintOf(items: Iterable<{ id: string; hash: string }>): string {
  const fingerprint = createHash("sha256");
  for (const { id, hash } of items) fingerprint.update(`${id}\0${hash}\0`);
  return fingerprint.digest("hex");
}
