// The "lite" entry leaves out the tables for legacy multi-byte encodings, which a sidecar would pay for in memory.
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

/**
 * Decodes a user's file by the WHATWG "decode" algorithm: as UTF-8, unless a byte order mark says UTF-16, which is what
 * PowerShell's `>` writes. Throws if the result is not text; `expected` names the content for that error.
 */
export function decodeText(bytes: Uint8Array, expected: string): string {
  const text = legacyHookDecode(bytes);
  if (text.includes("\0")) {
    throw new Error(`it is not text, or is UTF-16 without a byte order mark; give ${expected} in UTF-8`);
  }
  return text;
}
