import { Readable } from "node:stream";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readLines, readObject } from "./body.ts";

const GZIP = { "content-encoding": "gzip" };

function cut(bytes: Buffer, sizes: number[]) {
  const chunks: Buffer[] = [];
  for (let at = 0; at < bytes.length; at += chunks.at(-1)!.length) {
    chunks.push(bytes.subarray(at, at + sizes[chunks.length % sizes.length]!));
  }
  return chunks;
}

async function read(chunks: Buffer[], headers = {}) {
  const items: unknown[] = [];
  const reply = { status: 200, headers, body: Readable.from(chunks) };
  return { rest: await readObject(reply, { onItem: (item) => items.push(item) }), items };
}

const text = fc.string({ unit: fc.constantFrom(...'"\\{}[],:ß🙂a\n', '"items":[', "items") });
const { object } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 4 }, text, fc.integer(), tie("object"), fc.array(tie("value"), { maxLength: 3 })),
  object: fc.dictionary(text, tie("value"), { maxKeys: 3, noNullPrototype: true }),
}));
const others = object.map(({ items: _, ...rest }) => rest);
const sizes = fc.array(fc.integer({ min: 1, max: 300 }), { minLength: 1 });

test("a list is split into its items and the rest, wherever its chunks end", async () => {
  await fc.assert(
    fc.asyncProperty(others, fc.array(object), others, sizes, fc.nat(2), async (head, items, tail, sizes, indent) => {
      const bytes = Buffer.from(JSON.stringify({ ...head, items, ...tail }, null, indent));
      const expected = { items, rest: { ...head, items: [], ...tail } };
      expect(await read(cut(bytes, sizes))).toEqual(expected);
      expect(await read(cut(gzipSync(bytes), sizes), GZIP)).toEqual(expected);
    }),
    { numRuns: 500, examples: [[{ 'x"items': [{}] }, [{ a: "\\" }], {}, [1], 0]] },
  );
});

test("a list that is cut short is never taken for a shorter one", async () => {
  const bytes = Buffer.from('{"kind":"List","items":[{"a":["]}"]},{"b":{}}]}');
  for (let end = 0; end < bytes.length; end++) expect((await read([bytes.subarray(0, end)])).rest).toBeUndefined();
  await expect(read([gzipSync(bytes).subarray(0, -6)], GZIP)).rejects.toThrow();
});

test.for([
  ["nests 10,000 deep", `${'{"a":'.repeat(10_000)}1${"}".repeat(10_000)}`],
  ["has a million escapes", `{"a":"${'\\"'.repeat(1_000_000)}"}`],
  ["has a million members", `{"a":[${"{},".repeat(1_000_000)}{}]}`],
])("an item that %s does not hide the next", async ([, json]) => {
  const { items } = await read([Buffer.from(`{"items":[${json},{"next":1}]}`)]);
  expect([items.length, items[1]]).toEqual([2, { next: 1 }]);
});

test.for([{}, GZIP])("an item is handed over before the list has ended: %o", async (headers) => {
  const body = new Readable({ read() {} });
  const bytes = Buffer.from('{"items":[{"first":1},{"sec');
  body.push(headers === GZIP ? gzipSync(bytes) : bytes);
  let reading;
  const first = await new Promise((onItem) => (reading = readObject({ status: 200, headers, body }, { onItem })));
  expect(first).toEqual({ first: 1 });
  body.destroy();
  await expect(reading).rejects.toThrow("cut short");
});

test("a large object that is not wanted is left out of a list and of a watch, by its own metadata", async () => {
  const padding = "x".repeat(100_000);
  const large = (name: string, head = {}) => ({ ...head, metadata: { name }, spec: { padding } });
  const objects = [
    large("unwanted"),
    large("wanted", { data: { metadata: { name: "unwanted" } }, 'x"metadata': { name: "unwanted" } }),
    large("unwanted", { data: { padding: padding.slice(50_000), metadata: { name: "wanted" } } }),
    { metadata: { name: "small" } },
  ];
  const wants = ({ metadata }: any) => metadata.name === "wanted";
  const reply = (json: string) => ({ status: 200, headers: {}, body: Readable.from(cut(Buffer.from(json), [4000])) });

  const items: unknown[] = [];
  await readObject(reply(JSON.stringify({ items: objects })), { onItem: (item) => items.push(item), wants });
  expect(items).toEqual([objects[1], objects[3]]);

  const watched: unknown[] = [];
  const events = objects.map((object) => `${JSON.stringify({ type: "ADDED", object })}\n`);
  await readLines(reply(events.join("")), (line) => watched.push(JSON.parse(line).object), wants);
  expect(watched).toEqual(items);
});
