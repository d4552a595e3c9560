import { expect, test } from "vitest";
import { OWNER, problem } from "../../../test/unit/history.ts";
import { AUDIT, PlannedRecord } from "../../../test/unit/notify.ts";
import { SIZE_LIMIT, sizeOf } from "../../history/limits.ts";
import { objectFor } from "../../history/store.ts";

const problems = Array.from({ length: 5 }, (_, n) => problem(`web-${n}`, { message: "<".repeat(100) }));

/** Each commit is in progress, and then fails. The receiver is down throughout. */
function outage(commits: number, record = new PlannedRecord(AUDIT)) {
  for (let n = 0; n < commits; n++) {
    record.play([`${n} InProgress`, { problems }], [`${n} Failed`, { problems }]);
    const stored = objectFor(OWNER, undefined, record.history) as any;
    expect(sizeOf(stored)).toBeLessThanOrEqual(SIZE_LIMIT);
    record.history = { ...record.history, rollouts: stored.rollouts };
  }
  const { notices, destinations } = record.outbox;
  const endings = notices.filter(({ reason }) => reason === "Failed");
  return { notices, endings, dropped: destinations[0]?.dropped ?? 0 };
}

test("a full record gives up other notices, then detail, and only then the oldest endings, and counts each", () => {
  const [some, more, all] = [outage(35), outage(100), outage(200)];
  expect([some.endings.length, more.endings.length]).toEqual([35, 100]);
  expect(some.dropped).toBeGreaterThan(0);
  expect(some.endings.map(({ problems }) => problems?.length)).toEqual(Array(35).fill(5));
  expect(more.endings[0]).toMatchObject({ problems: { length: 1 }, omittedProblems: 4 });
  expect(all.endings.length).toBeLessThan(200);
  expect(all.endings.at(-1)!.rollout).toBe(200);
  expect([some, more, all].map(({ notices, dropped }) => notices.length + dropped)).toEqual([70, 200, 400]);
});

test("a rollout that flaps during an outage keeps the first and the last of each reason", () => {
  const flaps = Array(100).fill(["a Failed web", "a Succeeded"]).flat();
  const record = new PlannedRecord(AUDIT).play("a TimedOut web", ...flaps, "a Blocked");
  const waiting = record.outline();
  expect(waiting).toHaveLength(20);
  expect([...waiting.slice(0, 3), ...waiting.slice(-3)].join()).toBe(
    "a TimedOut,a Failed,a Succeeded,a Failed,a Succeeded,a Blocked",
  );
  expect(record.outbox.destinations).toMatchObject([{ coalesced: 182 }]);
});

test("a notice that is settled loses its details, and old ones go", () => {
  const record = new PlannedRecord(AUDIT);
  for (let n = 0; n < 300; n++) {
    const { id } = record.play([`${n} Failed`, { problems }]).outbox.notices.at(-1)!;
    record.write({ receipts: [{ id, destination: "audit", state: "delivered", time: 0, detail: "200 OK" }] });
  }
  expect(sizeOf(record.history.notifications)).toBeLessThanOrEqual(32 * 1024);
  expect(record.outbox.notices.length).toBeGreaterThan(100);
  expect(record.outbox.destinations).toEqual([]);
});
