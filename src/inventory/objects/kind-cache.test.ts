import { expect, test } from "vitest";
import { tick } from "../../kube/order.ts";
import { KindCache } from "./kind-cache.ts";

const location: any = { group: "", version: "v1", kind: "ConfigMap", plural: "configmaps", namespaced: true };
const object = (name, resourceVersion) => ({ metadata: { namespace: "shop", name, uid: name, resourceVersion } });

/** Begins to take in a list that is too long for one turn of the event loop. */
function absorbLongList() {
  const cache = new KindCache(location, { judging: () => ({}), follow: (_, observation) => observation });
  const reads: string[] = [];
  const feed: any = { state: "starting", requestRead: ({ name }) => reads.push(name) };
  const slots = Array.from({ length: 12_000 }, (_, n) => Object.assign(cache.slot("shop", `n${n}`), { feed }));
  const [before, startedAt] = [tick(), tick()];
  const items = slots.map(({ name }) => cache.sight(object(name, "5"), location)!);
  const abort = new AbortController();
  const done = cache.absorb(slots, { items, resourceVersion: "5", startedAt }, abort.signal);
  const unread = () => slots.filter((slot) => !slot.last).length;
  return { cache, last: slots.at(-1)!, before, reads, abort, done, unread };
}

test("a long list lets the event loop turn, and its later objects are not read twice", async () => {
  const { last, before, reads, done, unread } = absorbLongList();
  last.confirm(before);
  await new Promise((resolve) => setImmediate(resolve));
  expect(unread()).toBe(2000);
  await done;
  expect([unread(), reads]).toEqual([0, []]);
});

test("it does not bring back an object that has gone meanwhile", async () => {
  const { cache, last, done } = absorbLongList();
  cache.take(object(last.name, "6"), location, true);
  await done;
  expect(last.last?.judgement.status).toBe("NotFound");
});

test("once it is given up, the rest is unread and can be asked for", async () => {
  const { last, before, reads, abort, done, unread } = absorbLongList();
  abort.abort();
  await done;
  last.confirm(before);
  expect([unread(), reads]).toEqual([7000, [last.name]]);
});
