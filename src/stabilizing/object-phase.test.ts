import { describe, expect, test } from "vitest";
import { COMMIT, EARLIER_COMMIT, seen } from "../../test/unit/fixtures.ts";
import { isObstacle, phaseOf, PHASES } from "./object-phase.ts";

function phase(work: string, objectStatus, evidence = {}, member = {}) {
  const [strategy, actuation] = work.split("/");
  return phaseOf(
    { item: { strategy, actuation }, managed: true, watchState: "live", readSeq: 11, objectStatus, ...member } as any,
    { commit: COMMIT, tokensProve: true, actuations: "ours", appliedOnce: false, freshAfter: 10, ...evidence },
  );
}

const token = { token: COMMIT };
const oldToken = { token: EARLIER_COMMIT };
const unproven = { actuations: "unproven" };
const resync = { actuations: "unproven", appliedOnce: true };
const invisible = seen("Unknown", { uid: "" });

describe("an applied object", () => {
  test.for([
    ["Current", "ready"],
    ["InProgress", "progressing"],
    ["Failed", "failed"],
    ["Terminating", "failed"],
    ["NotFound", "failed"],
    ["Unknown", "unknown"],
  ])("that is %s is %s", ([status, expected]) => expect(phase("Apply/Succeeded", seen(status))).toBe(expected));

  test("that gave nothing to judge by is assumed", () => {
    expect(phase("Apply/Succeeded", seen("Current", {}, { basis: "assumed" }))).toBe("assumed");
  });

  test("is failed or skipped only if it was read after the apply", () => {
    expect(phase("Apply/Succeeded", seen("Failed"), {}, { readSeq: 10 })).toBe("failedUnconfirmed");
    expect(phase("Apply/Skipped", seen("Current"), {}, { readSeq: 10 })).toBe("failedUnconfirmed");
    expect(phase("Apply/Succeeded", seen("InProgress"), {}, { readSeq: 10 })).toBe("progressing");
  });

  test("that has not been read is loading, or watchFailing if its watch is failing", () => {
    expect(phase("Apply/Succeeded", undefined)).toBe("loading");
    expect(phase("Apply/Succeeded", undefined, {}, { watchState: "broken" })).toBe("watchFailing");
  });
});

describe("what counts as applied", () => {
  test.for([
    ["the commit's token, whatever the actuation", "Apply/Pending", seen("Current", token), unproven, "ready"],
    ["not another commit's token", "Apply/Succeeded", seen("Current", oldToken), {}, "pending"],
    ["not another commit's token in a re-sync", "Apply/Pending", seen("Current", oldToken), resync, "pending"],
    ["not the token of an unchanged commit", "Apply/Pending", seen("Failed", token), { tokensProve: false }, "pending"],
    ["that token with its actuation", "Apply/Succeeded", seen("Failed", token), { tokensProve: false }, "failed"],
    ["any token where there is no commit", "Apply/Succeeded", seen("Current", oldToken), { commit: "" }, "ready"],
    ["not a missing token where there is no commit", "Apply/Pending", seen("Current"), { commit: "" }, "pending"],
    ["not a Pending actuation", "Apply/Pending", seen("InProgress"), {}, "pending"],
    ["not what may be the last commit's actuation", "Apply/Succeeded", seen("Current"), unproven, "pending"],
    ["not that actuation for a failure", "Apply/Succeeded", seen("Failed"), unproven, "pending"],
    ["that actuation for progress", "Apply/Succeeded", seen("InProgress"), unproven, "progressing"],
    ["not what surely is the last commit's", "Apply/Succeeded", seen("InProgress"), { actuations: "stale" }, "pending"],
    ["not a missing actuation in a managed group", "/", seen("Current"), {}, "pending"],
    ["anything present in a re-sync", "Apply/Pending", seen("Failed"), resync, "failed"],
    ["not what is gone in a re-sync", "Apply/Pending", seen("NotFound"), resync, "missing"],
    [
      "a skip that ignores mutation",
      "Apply/Skipped",
      seen("Current", { ...oldToken, ignoresMutation: true }),
      {},
      "ready",
    ],
    [
      "not a wait that ignores mutation",
      "Apply/Pending",
      seen("Current", { ...oldToken, ignoresMutation: true }),
      {},
      "pending",
    ],
  ] as const)("%s", ([, work, objectStatus, evidence, expected]) => {
    expect(phase(work, objectStatus, evidence)).toBe(expected);
  });

  test("a missing actuation in a group that no reconciler manages", () => {
    expect(phase("/", seen("Current"), {}, { managed: false })).toBe("ready");
  });

  test("a subgroup's object by its actuation, since its token is another sync's", () => {
    expect(phase("Apply/Succeeded", seen("Current", oldToken), {}, { branch: "shop/child" })).toBe("ready");
  });
});

describe("an actuation that did not go through", () => {
  test.for([
    ["Apply/Failed", undefined, {}, "applyFailed"],
    ["Delete/Failed", seen("Current"), {}, "applyFailed"],
    ["Apply/Failed", seen("NotFound"), unproven, "pending"],
    ["Apply/Skipped", seen("NotFound"), {}, "skipped"],
    ["Apply/Skipped", seen("Unknown"), {}, "skipped"],
    ["Apply/Skipped", seen("Failed", token), {}, "failed"],
    ["Apply/Skipped", seen("Failed", oldToken), {}, "skipped"],
    ["Apply/Skipped", seen("Failed", token), { tokensProve: false }, "skipped"],
    ["Apply/Skipped", seen("NotFound"), unproven, "pending"],
    ["Apply/Skipped", invisible, {}, "unknown"],
    ["Delete/Skipped", seen("Failed"), {}, "uncounted"],
  ] as const)("%s %#", ([work, objectStatus, evidence, expected]) => {
    expect(phase(work, objectStatus, evidence)).toBe(expected);
  });
});

describe("a pruned object", () => {
  test.for([
    ["is gone", "Delete/Succeeded", seen("NotFound"), {}, "pruned"],
    ["is going", "Delete/Pending", seen("Terminating"), unproven, "progressing"],
    ["is going for another commit", "Delete/Succeeded", seen("Terminating"), { actuations: "stale" }, "pending"],
    ["came back", "Delete/Succeeded", seen("Current", token), {}, "failed"],
    ["came back unjudgeable", "Delete/Succeeded", seen("Unknown"), {}, "failed"],
    ["came back before a re-sync", "Delete/Succeeded", seen("Current"), resync, "failed"],
    ["came back under the last commit", "Delete/Succeeded", seen("Current"), unproven, "pending"],
    ["came back as a verdict with no object", "Delete/Succeeded", seen("Current", { uid: "" }), {}, "failed"],
    ["cannot be seen", "Delete/Succeeded", invisible, {}, "unknown"],
    ["is still to be pruned", "Delete/Pending", seen("Current", token), {}, "pending"],
    ["is gone in a re-sync", "Delete/Pending", seen("NotFound"), resync, "pruned"],
    ["was abandoned before a re-sync", "Delete/Pending", seen("Current"), resync, "uncounted"],
    ["is ignored", "Delete/Succeeded", seen("Current", {}, { basis: "ignored" }), {}, "uncounted"],
  ] as const)("%s", ([, work, objectStatus, evidence, expected]) => {
    expect(phase(work, objectStatus, evidence)).toBe(expected);
  });
});

test("obstacles are what is known to be in the way, worst first", () => {
  expect(PHASES.filter(isObstacle)).toEqual([
    "applyFailed",
    "skipped",
    "failed",
    "missing",
    "progressing",
    "unknown",
    "pending",
  ]);
});
