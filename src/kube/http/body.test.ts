import { once } from "node:events";
import http2 from "node:http2";
import { Readable } from "node:stream";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { parseObject, readLines, readText, readTextLines } from "./body.ts";

const reply = (chunks: Buffer[], headers = {}) => ({ status: 200, headers, body: Readable.from(chunks) });

test("lines are reassembled across chunks, and an unfinished one is dropped", async () => {
  const bytes = Buffer.from("größe\n\n🙂 two\ncut sho");
  await fc.assert(
    fc.asyncProperty(fc.uniqueArray(fc.nat(bytes.length)), async (cuts) => {
      const starts = [0, ...cuts.sort((one, other) => one - other)];
      const lines: string[] = [];
      await readLines(reply(starts.map((start, n) => bytes.subarray(start, starts[n + 1]))), (line) =>
        lines.push(line),
      );
      expect(lines).toEqual(["größe", "🙂 two"]);
    }),
  );
});

test("plain text keeps its empty and unfinished lines, and is read only up to the limit", async () => {
  expect(await readTextLines(reply([Buffer.from("a\n\n"), Buffer.from("b")]), 100)).toEqual(["a", "", "b"]);
  expect(await readTextLines(reply([Buffer.from("a\n")]), 100)).toEqual(["a"]);
  expect(await readTextLines(reply([]), 100)).toEqual([]);
  const body = new Readable({ read: () => void setImmediate(() => body.push("again\n")) });
  expect(await readTextLines({ status: 200, headers: {}, body }, 8)).toEqual(["again", "ag"]);
  expect(body.destroyed).toBe(true);
});

test("a handler that throws ends the stream with its error", async () => {
  const incoming = reply([Buffer.from("not json\n"), Buffer.from("{}\n")]);
  await expect(readLines(incoming, JSON.parse)).rejects.toThrow(SyntaxError);
  expect(incoming.body.destroyed).toBe(true);
});

test("a compressed reply is read, and one that was cut short is an error", async () => {
  const packed = gzipSync("größe");
  const headers = { "content-encoding": "gzip" };
  expect(await readText(reply([packed], headers))).toBe("größe");
  await expect(readText(reply([packed.subarray(0, -6)], headers))).rejects.toThrow();
});

test.for([
  ["plain", "größe", {}],
  ["compressed", "größe", { "content-encoding": "gzip" }],
  ["empty", "", {}],
] as const)("an HTTP/2 reply that arrived whole before we began to read is read: %s", async ([name, text, headers]) => {
  const server = http2.createServer((_, response) => response.end(name === "compressed" ? gzipSync(text) : text));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const session = http2.connect(`http://127.0.0.1:${server.address().port}`);
  onTestFinished(() => void (session.destroy(), server.close()));
  const body = session.request();
  await vi.waitUntil(() => body.closed, { timeout: 60_000 });
  expect(await readText({ status: 200, headers, body })).toBe(text);
});

test.for(["before", "while"])("a reply that is broken off %s we read is an error", async (when) => {
  const body = new Readable({ read() {} });
  body.push("{");
  if (when === "before") await once(body.destroy(), "close");
  const reading = readText({ status: 200, headers: {}, body });
  body.destroy();
  await expect(reading).rejects.toThrow("cut short");
});

test("an error page is not an object", () => {
  expect(['{"a":1}', "<html>"].map(parseObject)).toEqual([{ a: 1 }, undefined]);
});
