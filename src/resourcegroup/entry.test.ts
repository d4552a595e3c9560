import { describe, expect, test } from "vitest";
import { COMMIT, NOW, reference, seen } from "../../test/unit/fixtures.ts";
import { entryFor } from "./entry.ts";

const WHOLE = { conditions: true, sourceHash: true };
const lastTransitionTime = "2026-03-04T05:06:07Z";

function entry(work: string, objectStatus, stored = {}, inventoryId = "", detail = WHOLE): any {
  const [strategy, actuation] = work.split("/");
  return entryFor(
    { ...reference("web"), strategy, actuation, resourceStatus: stored },
    objectStatus,
    inventoryId,
    detail,
    NOW,
  );
}

const VERDICTS = ["Current", "InProgress", "Failed", "Terminating", "NotFound", "Unknown"];
const all = (value) => VERDICTS.map(() => value);
const AFTER_APPLY = ["Succeeded", "Pending", "Failed", "Failed", "Failed", "Timeout"];
const MASKED = ["Unknown", "Unknown", "Unknown", "Terminating", "NotFound", "Unknown"];

test.for([
  ["Apply/Succeeded", false, VERDICTS, AFTER_APPLY],
  ["Delete/Succeeded", false, VERDICTS, ["Failed", "Failed", "Failed", "Pending", "Succeeded", "Timeout"]],
  ["Apply/Pending", false, MASKED, all("Pending")],
  ["Delete/Pending", false, MASKED, all("Pending")],
  ["Apply/Failed", false, MASKED, all("Skipped")],
  ["Apply/Skipped", false, MASKED, all("Skipped")],
  ["Apply/Skipped", true, VERDICTS, AFTER_APPLY],
  ["Apply/Failed", true, VERDICTS, all("Skipped")],
  ["Delete/Skipped", true, VERDICTS, all("Skipped")],
  ["Apply/", false, VERDICTS, all("Timeout")],
  ["/Succeeded", false, VERDICTS, all("Timeout")],
] as const)("%s, ignoring mutation: %s", ([work, ignoresMutation, statuses, reconciles]) => {
  const entries = VERDICTS.map((status) => entry(work, seen(status, { ignoresMutation }), { reconcile: "Timeout" }));
  expect(entries.map(({ status }) => status)).toEqual(statuses);
  expect(entries.map(({ reconcile }) => reconcile)).toEqual(reconciles);
});

test("renews our fields, and keeps every other", () => {
  const stored = {
    strategy: "Apply",
    actuation: "Succeeded",
    future: 1,
    sourceHash: "old",
    conditions: [{ type: "Old" }],
  };
  const kept = {
    ...reference("web"),
    strategy: "Apply",
    actuation: "Succeeded",
    future: 1,
    status: "Current",
    reconcile: "Succeeded",
  };
  expect(entry("Apply/Succeeded", seen("Current", { token: COMMIT }), stored)).toStrictEqual({
    ...kept,
    sourceHash: "c0ffee1",
  });
  expect(entry("Apply/Succeeded", seen("Current"), stored)).toStrictEqual(kept);
});

describe("an entry that is stored", () => {
  const right = { ...reference("web"), status: "Current", reconcile: "Succeeded", sourceHash: "c0ffee1" };
  const renewed = (stored) => entry("Apply/Succeeded", seen("Current", { token: COMMIT }), stored);

  test("is not copied if it is right", () => expect(renewed(right)).toBe(right));

  test.for([...Object.keys(right), "conditions"])("is renewed if only its %s is wrong", (field) => {
    expect(renewed({ ...right, [field]: "stale" })).toStrictEqual(right);
  });
});

describe("conditions", () => {
  const stalled = { type: "Stalled", status: "True", reason: "Deadline", message: "now" };
  const failed = seen("Failed", { token: COMMIT }, { conditions: [stalled] });

  test("keep their time unless status or reason changes", () => {
    const timeAfter = (old) => {
      const conditions = [{ ...stalled, ...old, lastTransitionTime: "then" }];
      return entry("/", failed, { conditions }).conditions[0].lastTransitionTime;
    };
    expect([{ message: "other" }, { reason: "Other" }, { status: "False" }, { type: "Other" }].map(timeAfter)).toEqual([
      "then",
      lastTransitionTime,
      lastTransitionTime,
      lastTransitionTime,
    ]);
    const bare = { type: "Ready", status: "False" };
    const conditions = [{ ...bare, lastTransitionTime: "then" }];
    expect(entry("/", seen("InProgress", {}, { conditions: [bare] }), { conditions }).conditions).toStrictEqual(
      conditions,
    );
  });

  test("say why an object is Unknown", () => {
    expect(entry("/", seen("Unknown")).conditions).toEqual([
      { type: "Observed", status: "False", reason: "Unobservable", message: "is Unknown", lastTransitionTime },
    ]);
  });

  test("report an object of another inventory, or of none", () => {
    const ownership = (objectStatus) => entry("/", objectStatus, {}, "ours").conditions;
    const message = expect.stringMatching(/inventory theirs$/);
    expect(ownership(seen("Current", { owner: "theirs" }))).toMatchObject([
      { type: "OwnershipOverlap", status: "True", reason: "Overlap", message },
    ]);
    expect(ownership(seen("Current"))).toMatchObject([
      {
        type: "OwnershipOverlap",
        status: "Unknown",
        reason: "Unknown",
        message: "the object names no owning inventory",
      },
    ]);
    expect(ownership(seen("Current", { owner: "x".repeat(9000) }))[0].message.length).toBeLessThan(300);
    expect(ownership(seen("Current", { owner: "ours" }))).toBeUndefined();
    expect(ownership(seen("NotFound"))).toBeUndefined();
  });

  test("are shed with the source hash when asked", () => {
    expect(entry("/", failed, {}, "", { conditions: false, sourceHash: false })).toStrictEqual({
      ...reference("web"),
      status: "Failed",
    });
  });
});
