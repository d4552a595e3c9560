import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { nextSeq } from "../../kube/cache/sequence.ts";
import { KindCache } from "./kind-cache.ts";

const mapping: any = { group: "", version: "v1", kind: "ConfigMap", plural: "configmaps", namespaced: true };
const object = (name, resourceVersion) => ({ metadata: { namespace: "shop", name, uid: name, resourceVersion } });

beforeEach(() => void vi.useFakeTimers({ now: 0, toFake: ["performance"] }));
afterEach(() => void vi.useRealTimers());

const nextTurn = () => new Promise((resolve) => setImmediate(resolve));

/** Begins to take in a list that is too long for one turn of the event loop: 1,000 objects take 6 ms. */
async function replaceWithLongList() {
  await nextTurn();
  const cache = new KindCache(mapping, {
    clock: Date,
    statusOptions: () => ({}),
    follow: ({ name }, objectStatus) => {
      if (name.endsWith("000")) vi.advanceTimersByTime(6);
      return objectStatus;
    },
  });
  const reads: string[] = [];
  const informer: any = { state: "starting", requestRead: ({ name }) => reads.push(name) };
  const cacheEntries = Array.from({ length: 12_000 }, (_, n) =>
    Object.assign(cache.entryFor("shop", `n${n}`), { informer }),
  );
  const [before, startedSeq] = [nextSeq(), nextSeq()];
  const items = cacheEntries.map(({ name }) => cache.evaluateListed(object(name, "5"), mapping)!);
  const abort = new AbortController();
  const done = cache.replace(cacheEntries, { items, resourceVersion: "5", startedSeq }, abort.signal);
  const unread = () => cacheEntries.filter((cacheEntry) => !cacheEntry.last).length;
  return { cache, last: cacheEntries.at(-1)!, before, reads, abort, done, unread };
}

test("a long list lets the event loop turn, and its later objects are not read twice", async () => {
  const { last, before, reads, done, unread } = await replaceWithLongList();
  last.ensureFresh(before);
  expect(unread()).toBe(9000);
  await nextTurn();
  expect(unread()).toBe(7000);
  await done;
  expect([unread(), reads]).toEqual([0, []]);
});

test("it does not bring back an object that has gone meanwhile", async () => {
  const { cache, last, done } = await replaceWithLongList();
  cache.applyEvent(object(last.name, "6"), mapping, true);
  await done;
  expect(last.last?.result.status).toBe("NotFound");
});

test("once it is given up, the rest is unread and can be asked for", async () => {
  const { last, before, reads, abort, done, unread } = await replaceWithLongList();
  abort.abort();
  await done;
  last.ensureFresh(before);
  expect([unread(), reads]).toEqual([9000, [last.name]]);
});

test("an object whose following throws is Unknown, and the rest of its list is stored", async () => {
  const cache = new KindCache(mapping, {
    clock: Date,
    statusOptions: () => ({}),
    follow: ({ name }, objectStatus) => {
      if (name === "bad" && objectStatus.result.status === "Current") throw new Error("no good");
      return objectStatus;
    },
  });
  const entries = ["bad", "good"].map((name) => Object.assign(cache.entryFor("shop", name), { informer: {} as any }));
  const items = entries.map(({ name }) => cache.evaluateListed(object(name, "5"), mapping)!);
  await cache.replace(entries, { items, resourceVersion: "5", startedSeq: nextSeq() }, new AbortController().signal);
  expect(entries.map(({ last }) => last)).toMatchObject([
    { uid: "bad", result: { status: "Unknown", message: "cannot be judged: no good" } },
    { uid: "good", result: { status: "Current" } },
  ]);
});
