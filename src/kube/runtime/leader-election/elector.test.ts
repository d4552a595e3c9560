import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { leaseNameOf } from "../../../service/leader-election.ts";
import { silent } from "../../../util/log.ts";
import { ApiError } from "../../errors.ts";
import { Elector } from "./elector.ts";
import { LeaseStore } from "./lease.ts";

let stored: any;
let version = 0;
const pass = (time) => vi.advanceTimersByTimeAsync(time);

beforeEach(() => {
  stored = undefined;
  vi.useFakeTimers();
});
afterEach(() => void vi.useRealTimers());

/** Keeps one Lease, by compare-and-swap. */
function serve({ method = "GET", body }: any) {
  if (method !== "POST" && !stored) throw new ApiError(404, "NotFound", "no such Lease");
  if (method === "GET") return stored;
  if (body.metadata.resourceVersion !== stored?.metadata.resourceVersion) throw new ApiError(409, "Conflict", "stale");
  return (stored = { ...body, metadata: { ...body.metadata, resourceVersion: String(++version) } });
}

function replica(identity, options = {}) {
  const link = { request: serve as (request: any) => any };
  const api: any = { clock: Date, request: async (request) => link.request(request) };
  const store = new LeaseStore(api, { namespace: "home", name: "lease" });
  const elector = new Elector(store, { identity, log: silent, ...options });
  const changes: boolean[] = [];
  const fail = (code) => (link.request = () => Promise.reject(new ApiError(code, "", "refused")));
  return { elector, link, changes, fail, start: () => elector.start((leading) => changes.push(leading)) };
}

/** A leader, and a standby that reads the Lease this long after each renewal. */
async function pair(lag = 500) {
  const [a, b] = [replica("a"), replica("b")];
  await a.start();
  await pass(lag);
  await b.start();
  return [a, b];
}

test("of two that start at once one leads, for as long as it renews", async () => {
  const [a, b] = [replica("a"), replica("b")];
  await Promise.all([a.start(), b.start()]);
  await pass(600_000);
  expect([a.changes, b.changes]).toEqual([[true], []]);
  expect(stored.spec).toMatchObject({ holderIdentity: "a", leaseDurationSeconds: 15, leaseTransitions: 0 });
  expect(stored.spec.renewTime).toMatch(/\.\d{6}Z$/);
});

test.for([1, 1000, 1999])("a leader that is cut off stops at 10 s, and is replaced by 17 s (lag %i)", async (lag) => {
  const [a, b] = await pair(lag);
  a.fail(0);
  await pass(9999 - lag);
  expect(a.elector.leading).toBe(true);
  await pass(1);
  expect([a.elector.leading, a.changes]).toEqual([false, [true, false]]);
  await pass(5000);
  expect(b.changes).toEqual([]);
  await pass(2000);
  expect([b.changes, stored.spec.holderIdentity, stored.spec.leaseTransitions]).toEqual([[true], "b", 1]);

  a.link.request = serve;
  await pass(60_000);
  expect([a.changes, b.changes]).toEqual([[true, false], [true]]);
});

test("a leader that resigns is replaced within 2 s", async () => {
  const [a, b] = await pair();
  await a.elector.resign();
  expect([a.elector.leading, stored.spec.holderIdentity]).toEqual([false, ""]);
  await pass(2000);
  expect(b.changes).toEqual([true]);
});

test("resigning leaves another's Lease alone", async () => {
  const [a, b] = await pair();
  await b.elector.resign();
  expect(stored.spec.holderIdentity).toBe("a");
  serve({ method: "PUT", body: { ...stored, spec: { holderIdentity: "c" } } });
  await a.elector.resign();
  expect(stored.spec.holderIdentity).toBe("c");
});

test("a leader whose responses are lost keeps the Lease, and can still release it", async () => {
  const [a] = await pair();
  const loseOne = async () => {
    a.link.request = (request) => (serve(request), Promise.reject(new ApiError(0, "", "reset")));
    await pass(2000);
    a.link.request = serve;
  };
  await loseOne();
  await pass(60_000);
  expect(a.changes).toEqual([true]);
  await loseOne();
  await a.elector.resign();
  expect(stored.spec.holderIdentity).toBe("");
});

test.for(["2001-01-01T00:00:00.000000Z", "2999-01-01T00:00:00.000000Z"])(
  "a rival's hold lasts as long as it asked, although it says that it renewed at %s",
  async (renewTime) => {
    stored = { metadata: { resourceVersion: "0" }, spec: { holderIdentity: "c", leaseDurationSeconds: 40, renewTime } };
    const a = replica("a");
    await a.start();
    await pass(39_999);
    expect(a.changes).toEqual([]);
    await pass(1);
    expect(a.changes).toEqual([true]);
  },
);

test("a deleted Lease is re-created by its holder, even if the standby notices first", async () => {
  const [a, b] = await pair(1000);
  await pass(1500);
  stored = undefined;
  await pass(60_000);
  expect([a.changes, b.changes, stored.spec.holderIdentity]).toEqual([[true], [], "a"]);
});

test("the fence lets writes through only while it leads, even if no timer has fired since a suspension", async () => {
  const [a, b] = await pair();
  const api: any = { request: async () => "sent" };
  await expect(a.elector.fence(api).request({ method: "PATCH", path: "/" })).resolves.toBe("sent");
  await expect(b.elector.fence(api).request({ path: "/" })).resolves.toBe("sent");
  await expect(b.elector.fence(api).request({ method: "POST", path: "/" })).rejects.toThrow(/does not hold/);
  vi.setSystemTime(Date.now() + 10_000);
  await expect(a.elector.fence(api).request({ method: "PATCH", path: "/" })).rejects.toThrow(/does not hold/);
});

test("a refusal at the start is an error that names the fix", async () => {
  const a = replica("a");
  a.fail(403);
  await expect(a.start()).rejects.toThrow(/Lease home\/lease: refused; grant get, create and update/);
});

test.for([
  [503, {}],
  [403, { persistent: true }],
] as const)("a %i at the start is outwaited with %j", async ([code, options]) => {
  const a = replica("a", options);
  a.fail(code);
  await a.start();
  a.link.request = serve;
  await pass(2000);
  expect(a.changes).toEqual([true]);
});

test("each scope has a Lease of its own, whose name must stay the same across releases", () => {
  const scopes = [
    {},
    { selector: "shard=east" },
    { namespace: "shop" },
    { kind: "RepoSync", namespace: "shop", name: "a" },
  ];
  expect(scopes.map((scope: any) => leaseNameOf(scope))).toMatchInlineSnapshot(`
    [
      "config-sync-stabilizer",
      "config-sync-stabilizer-8754abe727",
      "config-sync-stabilizer-b5445607d1",
      "config-sync-stabilizer-900a41da4a",
    ]
  `);
});
