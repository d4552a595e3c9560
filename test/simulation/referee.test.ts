// A check that cannot fail shows nothing, so here the controller is broken on purpose.
import { afterEach, expect, test, vi } from "vitest";
import { TrackedObject } from "../../src/inventory/tracked-object.ts";
import { Informer } from "../../src/kube/cache/informer.ts";
import { RolloutSummary } from "../../src/stabilizing/rollout-summary.ts";
import { ConditionWritePolicy } from "../../src/stabilizing/write-policy.ts";
import { WriteRateLimiter } from "../../src/stabilizing/write-rate-limiter.ts";
import { Connection } from "./cluster/connection.ts";
import { shortfalls } from "./coverage.ts";
import { emptySurvey, survey } from "./search.ts";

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

test("a run that reaches nothing falls short", () => {
  expect(shortfalls({ ...emptySurvey(), histories: 1000 })).toContainEqual(
    expect.stringContaining("entered Succeeded"),
  );
  expect(shortfalls(emptySurvey())).not.toEqual([]);
});
