import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "../../test/support/process.ts";
import { readSecret, redact } from "./secrets.ts";

function read(holds: any, content: string | Buffer) {
  const path = join(temporaryFolder(), "secret");
  writeFileSync(path, content);
  return readSecret({ path, holds, name: "the file" });
}

test("a secret is read as editors and PowerShell save it", async () => {
  for (const content of ["abc", "\ufeffabc\r\n", Buffer.from("\ufeffabc\r\n", "utf16le")]) {
    expect(await read("token", content)).toBe("abc");
  }
});

test.each([
  ["token", "SECRET\nX-Other: header"],
  ["url", "ftp://SECRET"],
  ["signingKeys", "whsec_SECRET!"],
  ["privateKey", "SECRET"],
  ["certificates", "SECRET"],
])("a malformed %s is refused without being quoted", async (holds, content) => {
  const { message } = await read(holds, content).catch((error) => error);
  expect(message).toMatch(/^the file is malformed; it must hold /);
  expect(message).not.toContain("SECRET");
});

test("a secret is hidden where it is whole, escaped or in part", () => {
  const secrets = ["https://hooks.example/T0123456/AbCdEf123?key=a-b-c", "x-y"];
  expect(redact("bad \\/T0123456\\/AbCdEf123, %2FAbCdEf123 and x-y", secrets)).toBe("bad \\/***\\/***, %2F*** and ***");
});
