// A check that cannot fail shows nothing, so here the controller is broken on purpose.
import { afterEach, expect, test, vi } from "vitest";
import { Member } from "../../src/inventory/member.ts";
import { Mirror } from "../../src/kube/mirror.ts";
import { Pacing } from "../../src/stabilizing/pacing.ts";
import { SyncTracker } from "../../src/stabilizing/tracker.ts";
import { ConditionWriter } from "../../src/stabilizing/writer.ts";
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
  const { plan } = ConditionWriter.prototype;
  vi.spyOn(ConditionWriter.prototype, "plan").mockImplementation(function (this: ConditionWriter, sync, ...rest) {
    const planned = plan.call(this, sync, ...rest);
    return sync.stabilizing ? { patch: { conditions: sync.conditions }, ...planned } : planned;
  });
}

afterEach(() => void vi.restoreAllMocks());

test.for([
  ["trusts any object", "false ending", () => vi.spyOn(Member.prototype, "readAt", "get").mockReturnValue(Infinity)],
  ["trusts any group", "false ending", () => vi.spyOn(Mirror.prototype, "readAt").mockReturnValue(Infinity)],
  ["patches with no resourceVersion", "undone field", unlockPatches],
  ["writes in every pass", "needless write", writeEveryPass],
  ["rewords at once", "needless write", () => vi.spyOn(Pacing.prototype, "messageAllowedAt", "get").mockReturnValue(0)],
  [
    "misses changes to objects",
    "wrong at rest",
    () => vi.spyOn(SyncTracker.prototype, "memberUpdated").mockReturnValue(),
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
