import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { COMMIT, NOW, syncWith } from "../../../test/unit/fixtures.ts";
import { ApiError } from "../../kube/errors.ts";
import { STATUS_OF } from "../../stabilizing/condition.ts";
import { BURST, OUTCOME_BURST, PROGRESS_BURST } from "./budget.ts";
import { eventFor } from "./event.ts";
import { EventRecorder, REFILL, REFUSAL_LIFETIME } from "./recorder.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function at(reason, more = {}, metadata = {}) {
  const condition = { type: "Stabilizing", reason, commit: COMMIT, message: "1/2 ready [generation 1]", ...more };
  return syncWith({ conditions: reason ? [condition] : [] }, metadata);
}

/** `failures` are the codes with which the next requests fail. */
function rig(...failures: number[]) {
  const [sent, logged]: any[][] = [[], []];
  const request = async ({ body }) => {
    sent.push(body);
    if (failures.length > 0) throw new ApiError(failures.shift(), "", "refused");
  };
  const write = (_, message) => logged.push(message);
  const recorder = new EventRecorder({ request, clock: Date } as any, { info: write, warn: write } as any);
  /** Writes each reason over the one before it. A commit may follow it, as in `Failed c2`. */
  async function play(reasons, metadata = {}) {
    const syncs = reasons.map((step) => {
      const [reason, commit = COMMIT] = step?.split(" ") ?? [];
      return at(reason, { commit }, metadata);
    });
    syncs.slice(1).forEach((sync, n) => recorder.record(syncs[n], sync));
    await vi.advanceTimersByTimeAsync(0);
  }
  const steps = () => sent.map(({ reason, message }) => `${reason} ${/^Commit (\w+)/.exec(message)[1]}`);
  return { sent, logged, play, steps, reasons: () => sent.map(({ reason }) => reason) };
}

const event = (sync): any => eventFor(sync, sync.stabilizing, NOW);

test("the reasons that need a person are Warnings", () => {
  const warnings = Object.keys(STATUS_OF).filter((reason) => event(at(reason)).type === "Warning");
  expect(warnings.sort()).toEqual(["Blocked", "Failed", "TimedOut", "Unobservable"]);
});

test("the message has the commit, if there is one, and no trailer", () => {
  expect(event(at("Failed")).message).toBe(`Commit ${COMMIT}: 1/2 ready`);
  expect(event(at("Blocked", { commit: "" })).message).toBe("1/2 ready");
  expect(event(at("Failed", { message: "m".repeat(1024) })).message).toHaveLength(1024);
});

test("the longest name of a sync gives a valid name", () => {
  const { name } = event(at("Failed", {}, { name: `${"a".repeat(199)}-${"b".repeat(53)}` })).metadata;
  expect(name).toMatch(/^a{199}\.[0-9a-f]{17}$/);
});

test("one Event for each change of reason, the first included", async () => {
  const { play, reasons } = rig();
  await play([undefined, "Pending", "InProgress", "InProgress", "Succeeded", "Failed", "Succeeded", "Succeeded"]);
  expect(reasons()).toEqual(["Pending", "InProgress", "Succeeded", "Failed", "Succeeded"]);
});

test("a recovery is announced although another replica announced the failure", async () => {
  const { play, reasons } = rig();
  await play(["InProgress", "Succeeded"]);
  await play(["Failed", "Succeeded"]);
  expect(reasons()).toEqual(["Succeeded", "Succeeded"]);
});

const flap = (bad) => Array.from({ length: 101 }, (_, n) => (n % 2 ? bad : "Succeeded"));
const isEnding = (step) => /^(Succeeded|Failed)/.test(step);
const commits = (count) =>
  Array.from({ length: count }, (_, n) =>
    ["Pending", "InProgress", n % 4 ? "Succeeded" : "Failed"].map((reason) => `${reason} c${n}`),
  ).flat();

test("a flap is cut short, costs other syncs nothing, and ends on the truth", async () => {
  const { play, reasons } = rig();
  await play([...flap("Failed"), "TimedOut"]);
  expect(reasons()).toHaveLength(1 + BURST);
  await play(["Pending", "Blocked"], { uid: "another" });
  await vi.advanceTimersByTimeAsync(REFILL);
  expect(reasons().slice(1 + BURST)).toEqual(["Blocked", "TimedOut"]);
  await vi.advanceTimersByTimeAsync(BURST * REFILL);
  expect(vi.getTimerCount()).toBe(0);
});

test("a flap that ends on the reason last announced adds nothing", async () => {
  const { play, reasons } = rig();
  await play(flap("InProgress"));
  const { length } = reasons();
  await vi.advanceTimersByTimeAsync(BURST * REFILL);
  expect([reasons().length, reasons().at(-1)]).toEqual([length, "Succeeded"]);
});

test("in a run of commits, progress is dropped and no ending is", async () => {
  const { play, steps } = rig();
  await play([undefined, ...commits(OUTCOME_BURST), `Failed c${OUTCOME_BURST - 1}`]);
  expect(steps().filter(isEnding)).toEqual([
    ...commits(OUTCOME_BURST).filter(isEnding),
    `Failed c${OUTCOME_BURST - 1}`,
  ]);
  expect(steps().filter((step) => !isEnding(step))).toHaveLength(PROGRESS_BURST);
});

test("an ending that has to wait is not displaced by progress, and all come in order", async () => {
  const { play, steps } = rig();
  const all = commits(OUTCOME_BURST + 3);
  await play([undefined, ...all, "Pending next"]);
  expect(steps().filter(isEnding)).toHaveLength(OUTCOME_BURST);
  await vi.advanceTimersByTimeAsync(3 * REFILL);
  expect(steps().slice(-4)).toEqual([...all.filter(isEnding).slice(-3), "Pending next"]);
});

test("a regression that has to wait is not displaced by progress", async () => {
  const { play, steps } = rig();
  await play([...flap("Failed"), "TimedOut", "Pending next"]);
  await vi.advanceTimersByTimeAsync(BURST * REFILL);
  expect(steps().slice(-2)).toEqual([`TimedOut ${COMMIT}`, "Pending next"]);
});

test("two rollouts that end alike, with nothing in between, each have an Event", async () => {
  const { play, steps } = rig();
  await play(["Pending c1", "Succeeded c1", "Succeeded c2", "Pending c3", "Pending c4"]);
  expect(steps()).toEqual(["Succeeded c1", "Succeeded c2", "Pending c3"]);
});

test("after a refusal, that namespace alone is not asked for an hour", async () => {
  const { play, reasons, logged } = rig(403);
  await play([undefined, "Pending"]);
  await play(["Pending", "InProgress"]);
  await play([undefined, "Blocked"], { namespace: "another", uid: "another" });
  await vi.advanceTimersByTimeAsync(REFUSAL_LIFETIME);
  await play(["InProgress", "Succeeded"]);
  expect([reasons(), logged]).toEqual([["Pending", "Blocked", "Succeeded"], ["doing without Events"]]);
});

test.for([
  [[500], 2, []],
  [[0, 409], 2, []],
  [[0, 429, 500, 500], 3, ["dropped an Event"]],
] as const)("failing with %j, an Event is sent %i times under one name", async ([failures, attempts, messages]) => {
  const { play, sent, logged } = rig(...failures);
  await play([undefined, "Pending"]);
  await vi.advanceTimersByTimeAsync(REFILL);
  expect([sent, logged]).toEqual([Array(attempts).fill(sent[0]), messages]);
});
