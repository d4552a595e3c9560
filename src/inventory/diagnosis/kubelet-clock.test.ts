import { expect, test } from "vitest";
import { NOW } from "../../../test/unit/fixtures.ts";
import { container, digest, podWith, running, terminated, waiting } from "../../../test/unit/pods.ts";
import { timestamp } from "../../util/json.ts";
import { eventSummaryOf } from "./events.ts";

const HOUR_AGO = NOW - 3_600_000;
const writtenAt = (time, manager = "kubelet") => ({ managedFields: [{ manager, time: timestamp(time) }] });

/** A Pod that started 5 s ago and was ready `readyAgo` ms ago, as a kubelet writes it whose clock is `skew` ahead. */
function started(skew, manager?, readyAgo = 2000) {
  const conditions = [
    { type: "PodScheduled", status: "True", lastTransitionTime: timestamp(NOW - 6000) },
    { type: "Ready", status: "True", lastTransitionTime: timestamp(NOW - readyAgo + skew) },
  ];
  return podWith(container(running(NOW - 5000 + skew), { ready: true }), {
    createdAt: HOUR_AGO,
    metadata: writtenAt(NOW - readyAgo, manager),
    status: { conditions },
  });
}

// A node that is 2 s slow cannot be told from a kubelet that reports late.
test.each([0, -2000, 40_000, -40_000, 3_600_000])(
  "a listed Pod runs from the kubelet's report when its node is %i ms ahead",
  (skew) => {
    expect(digest(started(skew, "kubelet", 5000), undefined, NOW, false).runningSince).toBe(NOW - 5000 + 1999);
  },
);

test("a report long after the start puts the run off by no more than a kubelet may be late", () => {
  const pod = started(0, "kubelet", -60_000);
  expect(digest(pod, undefined, NOW + 60_000, false).runningSince).toBe(NOW - 5000 + 3000 + 1999);
});

test("another writer's time says nothing about the node", () => {
  expect(digest(started(-40_000, "scheduler"), undefined, NOW, false).clockSkew).toBe(0);
});

test("a Pod that is waiting keeps the skew that it showed while it ran", () => {
  const lastState = terminated(1, "Error", { finishedAt: timestamp(NOW - 100_000) });
  const backingOff = podWith(container(waiting("CrashLoopBackOff"), { lastState }), { metadata: writtenAt(NOW) });
  expect(digest(backingOff).clockSkew).toBe(0);
  expect(digest(backingOff, digest(started(-40_000))).clockSkew).toBe(-40_000);
});

test("a kubelet's Event is dated by the server", () => {
  expect(eventSummaryOf({ metadata: writtenAt(NOW), lastTimestamp: timestamp(HOUR_AGO) }).lastSeen).toBe(NOW);
});
