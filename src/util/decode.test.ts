import { expect, test } from "vitest";
import { decodeText } from "./decode.ts";

const TEXT = "name: café 🚀\n";
const utf16le = (text: string) => Buffer.from(text, "utf16le");

test.for(
  Object.entries({
    "UTF-8": Buffer.from(TEXT),
    "UTF-8 with a byte order mark": Buffer.from(`\ufeff${TEXT}`),
    "UTF-16LE with a byte order mark": utf16le(`\ufeff${TEXT}`),
    "UTF-16BE with a byte order mark": utf16le(`\ufeff${TEXT}`).swap16(),
  }),
)("%s is decoded", ([, bytes]) => expect(decodeText(bytes, "YAML")).toBe(TEXT));

test.for(
  Object.entries({
    "UTF-16LE without a byte order mark": utf16le(TEXT),
    "UTF-16BE without a byte order mark": utf16le(TEXT).swap16(),
    gzip: Buffer.from([0x1f, 0x8b, 8, 0, 0]),
  }),
)("%s is refused, with the cause and the fix", ([, bytes]) => {
  expect(() => decodeText(bytes, "YAML")).toThrow(
    /not text, or is UTF-16 without a byte order mark; give YAML in UTF-8/,
  );
});
