import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { withinRate } from "../../../test/e2e/notify/services.ts";
import { NOW } from "../../../test/unit/fixtures.ts";
import { AUDIT, CHAT, configOf, MARKS, notification } from "../../../test/unit/notify.ts";
import { Dispatcher } from "./dispatcher.ts";

beforeEach(() => void vi.useFakeTimers({ now: NOW }));
afterEach(() => void vi.useRealTimers());
const pass = (time: number) => vi.advanceTimersByTimeAsync(time);
const HOUR = 3_600_000;

function setUp(destination: object) {
  const requests: any[] = [];
  const receipts: any[] = [];
  const receiver = { answer: (_: any): any => ({ status: 200 }), leading: true };
  const log: any = { debug: vi.fn(), info: vi.fn(), warn: vi.fn() };
  const network = {
    readSecret: async () => "whsec_AAAA",
    async request({ url, body }: any) {
      const request = { at: Date.now() - NOW, url, body };
      requests.push(request);
      await new Promise((resolve) => setTimeout(resolve, 20));
      return { headers: {}, body: "", ...(await receiver.answer(request)) };
    },
  };
  const context = { network, log, clock: Date, leading: () => receiver.leading, attempted: () => {} };
  const dispatcher = new Dispatcher(context, configOf(destination).destinations[0]!, "prod");
  /** A sync with these notices waiting, whose record takes each receipt at once. */
  const offer = (name: string, ...notices: object[]) => {
    let waiting = (notices.length > 0 ? notices : [{}]).map((fields, n) =>
      notification(name, { id: `${name}-${n}`, ...fields }),
    );
    const sender = {
      record(more: any) {
        receipts.push(...more);
        waiting = waiting.filter(
          ({ notice }) => !more.some(({ id, state }) => id === notice.id && state !== "waiting"),
        );
        dispatcher.offer(sender, waiting);
      },
    };
    dispatcher.offer(sender, waiting);
  };
  const count = (state: string) => receipts.filter((receipt) => receipt.state === state).length;
  const fleet = (size: number, ...notices: object[]) => {
    for (let n = 0; n < size; n++) offer(`sync-${n}-`, ...notices);
  };
  const expectRate = (limit: number, per: number) =>
    requests.forEach((request, index) => withinRate(request, requests.slice(0, index), limit, per));
  return { requests, receipts, receiver, log, offer, fleet, count, expectRate };
}

test.each(["slack", "teams", "google-chat"])(
  "500 syncs that fail together are a few %s digests, which name each once",
  async (type) => {
    const { fleet, requests, count, expectRate } = setUp({ ...CHAT, type });
    fleet(500);
    await pass(120_000);
    expect(count("delivered")).toBe(500);
    expect(requests.length).toBeLessThanOrEqual(8);
    const names = requests.flatMap(({ body }) => body.match(/sync-\d+-/g));
    expect([names.length, new Set(names).size]).toEqual([500, 500]);
    for (const { body } of requests) expect(Buffer.byteLength(body)).toBeLessThan(14_000);
    expectRate(1, 1000);
  },
);

test("GitHub's limits hold for 500 syncs, and pending marks leave half of the hour to the endings", async () => {
  const { fleet, offer, count, expectRate } = setUp(MARKS);
  fleet(500, { reason: "InProgress" });
  await pass(HOUR / 4);
  expect(count("delivered")).toBe(250);
  offer("broken");
  await pass(1100);
  expect(count("delivered")).toBe(251);
  fleet(500);
  await pass(4 * HOUR);
  expect(count("delivered")).toBe(1001);
  expectRate(1, 1000);
  expectRate(500, HOUR);
});

test("a pending mark that has fallen behind its commit's result is left out", async () => {
  const { fleet, count } = setUp(MARKS);
  fleet(100, { reason: "InProgress" }, { reason: "Succeeded" });
  await pass(200_000);
  expect(count("coalesced")).toBeGreaterThan(90);
  expect(count("coalesced") + count("delivered")).toBe(200);
});

test("an hour's outage costs a few requests a minute and two log lines, however many syncs wait", async () => {
  const { fleet, receiver, requests, count, log } = setUp(AUDIT);
  receiver.answer = () => Promise.reject(new Error("refused"));
  fleet(500);
  await pass(HOUR);
  expect(requests.length).toBeLessThan(5 * 60);
  receiver.answer = () => ({ status: 200 });
  await pass(120_000);
  expect([count("delivered"), log.warn.mock.calls.length, log.info.mock.calls.length]).toEqual([500, 1, 1]);
});

test("a sync whose delivery always fails holds up no other, and is given up after three days", async () => {
  const { offer, receiver, count, receipts } = setUp(AUDIT);
  receiver.answer = ({ body }) => ({ status: body.includes("poison-0") ? 500 : 200 });
  offer("poison", {}, {});
  for (let round = 1; round <= 10; round++) {
    await pass(HOUR / 10);
    offer(`other-${round}`);
    await pass(100);
    expect(count("delivered")).toBe(round);
  }
  await pass(72 * HOUR);
  expect(receipts.slice(-2)).toMatchObject([{ state: "dropped" }, { id: "poison-1", state: "delivered" }]);
});

test.each([
  [AUDIT, { status: 429, headers: { "retry-after": "120" } }, 120],
  [CHAT, { status: 503, headers: { "retry-after": new Date(NOW + 300_000).toUTCString() } }, 300],
  [
    MARKS,
    { status: 403, headers: { "x-ratelimit-remaining": "0", "x-ratelimit-reset": String(NOW / 1000 + 900) } },
    900,
  ],
  [MARKS, { status: 403, body: "You have exceeded a secondary rate limit" }, 60],
])("%# a receiver that asks for a pause gets it, from every sync", async (destination, reply, seconds) => {
  const { offer, receiver, requests, count } = setUp(destination);
  receiver.answer = () => (requests.length === 1 ? reply : { status: 200 });
  offer("first");
  await pass(100);
  offer("second");
  await pass(HOUR);
  expect([Math.floor(requests[1].at / 1000), count("delivered")]).toEqual([seconds, 2]);
});

test("a request that gets no answer is repeated, and nothing is sent without the Lease", async () => {
  const { offer, receiver, requests } = setUp(AUDIT);
  [receiver.leading, receiver.answer] = [false, () => new Promise(() => {})];
  offer("web");
  await pass(10_000);
  expect(requests).toEqual([]);
  receiver.leading = true;
  await pass(20_000);
  expect(requests.map(({ body }) => body)).toEqual([requests[0].body, requests[0].body]);
});
