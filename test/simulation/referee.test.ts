// A check that cannot fail shows nothing, so here the controller is broken on purpose.
import { afterEach, expect, test, vi } from "vitest";
import { TrackedObject } from "../../src/inventory/tracked-object.ts";
import { Informer } from "../../src/kube/cache/informer.ts";
import type { HealthContext } from "../../src/stabilizing/health/context.ts";
import { Holds } from "../../src/stabilizing/health/holds.ts";
import { RolloutHealth } from "../../src/stabilizing/health/rollout-health.ts";
import { ReconcilerActivity } from "../../src/stabilizing/reconciler-activity.ts";
import { RolloutSummary } from "../../src/stabilizing/rollout-summary.ts";
import { ConditionWritePolicy } from "../../src/stabilizing/write-policy.ts";
import { WriteRateLimiter } from "../../src/stabilizing/write-rate-limiter.ts";
import { Connection } from "./cluster/connection.ts";
import { shortfalls } from "./coverage.ts";
import { PLAIN, type History } from "./history.ts";
import { emptySurvey, survey } from "./search.ts";
import { simulate } from "./simulate.ts";

const MOST_HISTORIES = 500;

function unlockPatches() {
  const { request } = Connection.prototype;
  vi.spyOn(Connection.prototype, "request").mockImplementation(function (this: Connection, sent) {
    return request.call(this, sent.body ? { ...sent, body: { ...sent.body, metadata: {} } } : sent);
  });
}

function writeEveryPass() {
  const { plan } = ConditionWritePolicy.prototype;
  vi.spyOn(ConditionWritePolicy.prototype, "plan").mockImplementation(function (
    this: ConditionWritePolicy,
    sync,
    ...rest
  ) {
    const planned = plan.call(this, sync, ...rest);
    return sync.stabilizing ? { patch: { conditions: sync.conditions }, ...planned } : planned;
  });
}

const judgeWith = (change: Partial<HealthContext>) => () => {
  const { align } = RolloutHealth.prototype;
  vi.spyOn(RolloutHealth.prototype, "align").mockImplementation(function (
    this: RolloutHealth,
    members,
    context,
    ...rest
  ) {
    return align.call(this, members, { ...context, ...change }, ...rest);
  });
};

afterEach(() => void vi.restoreAllMocks());

test.for([
  [
    "trusts any object",
    "false ending",
    () => vi.spyOn(TrackedObject.prototype, "readSeq", "get").mockReturnValue(Infinity),
  ],
  ["trusts any group", "false ending", () => vi.spyOn(Informer.prototype, "readSeq").mockReturnValue(Infinity)],
  ["patches with no resourceVersion", "undone field", unlockPatches],
  ["writes in every pass", "needless write", writeEveryPass],
  [
    "rewords at once",
    "needless write",
    () => vi.spyOn(WriteRateLimiter.prototype, "messageAllowedAt", "get").mockReturnValue(0),
  ],
  [
    "misses changes to objects",
    "wrong at rest",
    () => vi.spyOn(RolloutSummary.prototype, "update").mockReturnValue(false),
  ],
] as const)("a controller that %s is caught: %s", async ([, promise, sabotage]) => {
  sabotage();
  let caught = false;
  for (let seed = 0; seed < MOST_HISTORIES && !caught; seed++) {
    caught = (await survey(seed, 1)).findings[0]?.promise === promise;
  }
  expect(caught).toBe(true);
});

const CRASH_LOOP: Partial<History> = { objects: { web: "crashing" } };
const NO_FAILURE = "Failed, but no object was seen to fail";
const HAS_CHANCE = "web inherited its failure, and still has its chance";

test.for<[string, string, () => unknown, Partial<History>]>([
  ["fails a crash loop too soon", NO_FAILURE, judgeWith({ failAfter: 50_000 }), CRASH_LOOP],
  [
    "fails an absent image too late",
    "web has failed",
    judgeWith({ failAfter: 80_000 }),
    { objects: {}, steps: [{ after: 8000, do: "commit", changes: { web: "absent image" } }] },
  ],
  [
    "hides the cause",
    "web and its cause are not named",
    () => vi.spyOn(TrackedObject.prototype, "cause", "get").mockReturnValue(undefined),
    CRASH_LOOP,
  ],
  [
    "does not wait for a database",
    NO_FAILURE,
    () => vi.spyOn(Holds.prototype, "observeStatus").mockReturnValue(),
    { objects: { web: "crashing alone", db: "very slow" } },
  ],
  [
    "takes a moment's readiness for success",
    "the Pods of web have not stayed up",
    judgeWith({ succeeded: true }),
    { objects: { web: "crashing, no probe" } },
  ],
  [
    "blames a revert for the exceeded deadline",
    HAS_CHANCE,
    judgeWith({ kstatusOnly: true }),
    {
      objects: { web: "healthy" },
      steps: [
        { after: 8000, do: "commit", changes: { web: "failing" } },
        { after: 8000, do: "rollback", by: 1 },
      ],
    },
  ],
  [
    "blames the commit that brings a missing ConfigMap",
    HAS_CHANCE,
    judgeWith({ kstatusOnly: true }),
    {
      objects: { web: "reads settings" },
      progressDeadline: 10_000,
      steps: [{ after: 12_000, do: "supply", to: "healthy" }],
    },
  ],
  [
    "does not wait for an operator's CRD",
    "Blocked, but nothing failed to apply",
    () => vi.spyOn(RolloutHealth.prototype, "idleSince", "get").mockReturnValue(0),
    { crdAfter: 1000, objects: { worker: "slow", db: "healthy" } },
  ],
  [
    "rewords among the reconciler's writes",
    "only the message changed, while the reconciler is writing",
    () => vi.spyOn(ReconcilerActivity.prototype, "quietAt", "get").mockReturnValue(0),
    {
      objects: { web: "stuck", db: "healthy" },
      steps: [
        { after: 30_000, do: "re-sync" },
        { after: 200, do: "disturb", name: "db", to: "InProgress" },
      ],
    },
  ],
])("a controller that %s is caught", async ([, detail, sabotage, parts]) => {
  const history: History = { ...PLAIN, pods: "all", objects: {}, steps: [], ...parts };
  expect((await simulate(history)).violation).toBeUndefined();
  sabotage();
  expect((await simulate(history)).violation?.detail).toContain(detail);
});

test("a run that reaches nothing falls short", () => {
  expect(shortfalls({ ...emptySurvey(), histories: 1000 })).toContainEqual(
    expect.stringContaining("entered Succeeded"),
  );
  expect(shortfalls(emptySurvey())).not.toEqual([]);
});
