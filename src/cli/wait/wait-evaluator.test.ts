import { describe, expect, test } from "vitest";
import { groupWith, syncWith } from "../../../test/unit/fixtures.ts";
import { publishedReport } from "../../engine/report/published.ts";
import { worstCode } from "../report/exit-codes.ts";
import { isSameCommit } from "./awaited-commit.ts";
import { revision } from "./command.ts";
import { confirmed, WaitEvaluator } from "./wait-evaluator.ts";

const [OLD, OURS, NEXT] = ["a", "b", "c"].map((digit) => digit.repeat(40)) as [string, string, string];

/** A sync at a commit, with a published condition that is about it unless `condition` says otherwise. */
function at(
  commit: string,
  reason: string,
  { condition = {}, status = {}, metadata = {}, syncing = "False" }: any = {},
) {
  const conditions = [
    { type: "Syncing", status: syncing, commit },
    { type: "Stabilizing", reason, commit, message: "so [generation 1]", ...condition },
  ];
  const sync = syncWith({ conditions, sync: { commit }, ...status }, metadata);
  return publishedReport({ namespace: "shop", name: "repo-sync", sync, group: groupWith({}) });
}

const evaluator = (criteria = {}) =>
  new WaitEvaluator({ commit: OURS, blockedFor: 0, keepWaiting: false, ...criteria });
const codes = (reports: any[], criteria = {}) => {
  const one = evaluator(criteria);
  return reports.map((report, second) => one.observe(report, second * 1000).code);
};

const FINAL_REASONS = ["Succeeded", "Failed", "TimedOut", "Blocked"];

test.each([
  ["Succeeded", 0, 0],
  ["Failed", 2, 4],
  ["TimedOut", 2, 4],
  ["Blocked", 3, 4],
  ["Pending", 4, 4],
  ["InProgress", 4, 4],
  ["Unobservable", 4, 4],
  ["succeeded", 4, 4],
])("%s is %i, and with --keep-waiting %i", (reason, code, patient) => {
  expect(codes([at(OURS, reason)])).toEqual([code]);
  expect(codes([at(OURS, reason)], { keepWaiting: true })).toEqual([patient]);
});

test.each(FINAL_REASONS)("%s about another commit or an earlier spec ends nothing", (reason) => {
  const earlierSpec = { metadata: { generation: 2 } };
  const undated = { condition: { message: "" }, status: { observedGeneration: 1 }, ...earlierSpec };
  const others = [at(OLD, reason), at(OURS, reason, { condition: { commit: OLD } }), at(OURS, reason, earlierSpec)];
  for (const report of [...others, at(OURS, reason, undated)]) expect(codes([report])).toEqual([4]);
});

test("a Succeeded that was never replaced says nothing of a return to its commit", () => {
  const applying = (lastSyncedCommit: string) =>
    at(OURS, "Succeeded", { syncing: "True", status: { lastSyncedCommit } });
  expect(codes([applying(NEXT), applying(OURS)])).toEqual([4, 0]);
});

test("only a sync that was seen at the commit can move on, and only to another commit", () => {
  const trip = [
    undefined,
    at(OLD, "Pending"),
    at(NEXT, "Succeeded"),
    at(OURS, "Pending"),
    at("", "Pending"),
    undefined,
  ];
  expect(codes([...trip, at(NEXT, "Succeeded")], { keepWaiting: true })).toEqual([4, 4, 4, 4, 4, 4, 5]);
});

test("without --commit, the first commit seen is awaited", () => {
  const trip = [at("", "Pending"), at(OURS, "Pending"), at(NEXT, "Succeeded")];
  expect(codes(trip, { commit: undefined })).toEqual([4, 4, 5]);
});

test.each([
  ["later", 0, 0],
  ["asking", 4, 4],
  ["other", 4, 5],
  ["unknown", 4, 5],
])("a commit that git calls %s gives %i, or %i once ours was seen", (relation, unseen, seen) => {
  const criteria = { descent: () => relation };
  expect(codes([at(NEXT, "Succeeded")], criteria)).toEqual([unseen]);
  expect(codes([at(OURS, "Pending"), at(NEXT, "Succeeded")], criteria)).toEqual([4, seen]);
});

describe("Blocked", () => {
  const blocked = at(OURS, "Blocked");
  const criteria = { blockedFor: 2000 };

  test("must last without a break, within one rollout", () => {
    expect(codes([at(OLD, "Blocked"), blocked, blocked, blocked], criteria)).toEqual([4, 4, 4, 3]);
    expect(codes([blocked, at(OURS, "Pending"), blocked, blocked, blocked], criteria)).toEqual([4, 4, 4, 4, 3]);
    const respecified = at(OURS, "Blocked", { metadata: { generation: 2 }, condition: { observedGeneration: 2 } });
    expect(codes([blocked, blocked, respecified, respecified, respecified], criteria)).toEqual([4, 4, 4, 4, 3]);
  });

  test("is not broken by a read on its way, and does not end during one", () => {
    const reading = { ...blocked, current: false };
    expect(codes([blocked, reading, reading, blocked], criteria)).toEqual([4, 4, 4, 3]);
  });

  test("counts for any commit if the fetch failed", () => {
    expect(codes([at("", "Blocked")])).toEqual([3]);
    expect(codes([at(OLD, "Blocked", { status: { source: { errors: [{}] } } })])).toEqual([3]);
    expect(codes([at(OLD, "Blocked", { status: { source: { commit: OLD, errors: [{}] } } })])).toEqual([4]);
  });
});

test("a selection that matches nothing is an error, once the inventory is the awaited commit's", () => {
  const empty = (report: object) => ({ ...report, mismatch: () => "matches nothing" });
  const trip = [at(OLD, "Succeeded"), at(OURS, "Pending", { syncing: "True" }), at(OURS, "InProgress")];
  expect(codes([...trip, at(OURS, "Succeeded", { syncing: "True" })].map(empty))).toEqual([4, 4, 1, 1]);
});

test("a selection may yet match an object whose kind is not served", () => {
  const errors = [{ code: "1021", errorMessage: 'KNV1021: nothing defines the type "Widget.example.com"' }];
  const report = at(OURS, "InProgress", { status: { source: { commit: OURS, errors } } });
  expect(codes([{ ...report, mismatch: () => "matches nothing" }])).toEqual([4]);
});

test("reading the sync again confirms a result or withdraws it", () => {
  const after = (first: any, second: any) => {
    const one = evaluator();
    return confirmed(one.observe(first, 0), one.observe(second, 0))?.code;
  };
  const succeeded = at(OURS, "Succeeded");
  expect(after(succeeded, succeeded)).toBe(0);
  expect(after(succeeded, at(NEXT, "Pending"))).toBe(0);
  expect(after({ ...succeeded, origin: "live" }, at(NEXT, "Pending"))).toBeUndefined();
  expect(after(succeeded, at(OURS, "InProgress"))).toBeUndefined();
  expect(after(at(OURS, "Failed"), succeeded)).toBeUndefined();
  expect(after(succeeded, at(NEXT, "Pending", { metadata: { generation: 2 } }))).toBeUndefined();
  expect(after(succeeded, at(OURS, "Succeeded", { metadata: { uid: "another" } }))).toBeUndefined();
  expect(after(succeeded, undefined)).toBeUndefined();
});

test.each([
  ["BBBBBBB", OURS, true],
  [` ${OURS}\r\n`, OURS, true],
  [`sha256:${"d".repeat(64)}`, "d".repeat(64), true],
  ["1.2.3-RC1", "1.2.3-RC1", true],
  ["1.2.3", "1.2.30", false],
  ["2026010", "20260101.1", false],
  ["111", "1".repeat(40), false],
  [OURS, OURS.slice(0, 7), false],
  [OURS, "", false],
])("--commit %j against %j is %s", (given, commit, same) => {
  expect(isSameCommit(revision(given), commit)).toBe(same);
});

test("the exit code of several contexts is the first of 3, 2, 1, 5, 4, 0", () => {
  const order = [3, 2, 1, 5, 4, 0] as const;
  expect(order.map((_, index) => worstCode(order.slice(index).reverse()))).toEqual(order);
  expect(worstCode([])).toBe(4);
});

describe("an image or a chart", () => {
  const [INDEX, CHILD, EARLIER] = ["d", "e", "f"].map((digit) => digit.repeat(64)) as [string, string, string];
  const withSpec = (report: any, spec: object) => ({ ...report, sync: { ...report.sync, spec } });

  /** `pulled` is the image that the reconciler reported with the commit, and `wanted` the one in the spec. */
  function image(commit: string, pulled: string, { wanted = pulled, reason = "Succeeded", stage = "source" } = {}) {
    const status = { [stage]: { commit, ociStatus: { image: `registry.example/fleet${pulled}` } } };
    const oci = { image: `registry.example/fleet${wanted}` };
    return withSpec(at(commit, reason, { status }), { sourceType: "oci", oci });
  }
  const chart = (commit: string, version?: string) =>
    withSpec(at(commit, "Succeeded"), { sourceType: "helm", helm: { version } });

  test.each([INDEX, INDEX.slice(0, 7), CHILD])("an index that the spec pins is awaited as %s", (commit) => {
    expect(codes([image(CHILD, `@sha256:${INDEX}`)], { commit })).toEqual([0]);
    expect(codes([image(CHILD, `:v1@sha256:${INDEX}`, { reason: "Failed" })], { commit })).toEqual([2]);
    expect(codes([image(CHILD, `@sha256:${INDEX}`, { reason: "Blocked", stage: "rendering" })], { commit })).toEqual([
      3,
    ]);
  });

  test("the image before is not taken for the index that only the spec names so far", () => {
    const wanted = `@sha256:${INDEX}`;
    expect(codes([image(EARLIER, `@sha256:${EARLIER}`, { wanted })], { commit: INDEX })).toEqual([4]);
    const { status } = image(CHILD, wanted).sync;
    const movedOn = at(EARLIER, "Succeeded", { status: { source: status.source } });
    expect(codes([withSpec(movedOn, { sourceType: "oci" })], { commit: INDEX })).toEqual([4]);
  });

  test("an index is overtaken by another manifest, and not by another name for its own", () => {
    const rolling = image(CHILD, `@sha256:${INDEX}`, { reason: "InProgress" });
    expect(codes([rolling, image(EARLIER, ":v2")], { commit: INDEX })).toEqual([4, 5]);
    expect(codes([rolling, image(CHILD, ":v2")], { commit: INDEX })).toEqual([4, 0]);
  });

  test.each([
    ["1.2.3", undefined, "1.2.3", 0],
    ["1.2.3", "^1.0.0", "1.2.3", 0],
    ["1.2.4", "1.x", "1.2.3", 4],
    ["v1.2.3", "v1.2.3", "1.2.3", 0],
    ["1.2.3", undefined, "v1.2.3", 0],
    ["1.2", "1.2", "1.2", 0],
    ["1.3.0", "1.2", "1.2", 4],
    [undefined, "latest", "latest", 0],
  ])("--commit %s, with version %s at commit %s, is %i", (commit, version, present, code) => {
    expect(codes([chart(present, version)], { commit })).toEqual([code]);
  });

  test.each([
    ["latest", "latest", "latest", /calls every chart "latest"/],
    ["1.2.3", "latest", "latest", /calls every chart "latest"/],
    ["1.2.3", "1.2", "1.2", /or to 1\.2\.x/],
    ["latest", undefined, "1.2.3", /can never match/],
    ["1.x", "1.x", "1.2.3", /can never match/],
  ])("--commit %s, with version %s at commit %s, is refused at once", (commit, version, present, error) => {
    const state = evaluator({ commit }).observe(chart(present, version), 0);
    expect(state).toMatchObject({ code: 1, error: expect.stringMatching(error) });
  });
});

describe("--recorded", () => {
  const codeAt = (report: any, found: any, recorded = true) =>
    evaluator({ recorded }).observe(report, 0, () => found).code;

  test.each([
    ["Succeeded", 0],
    ["Failed", 2],
    ["TimedOut", 2],
    ["Blocked", 3],
    ["InProgress", 5],
    ["Unobservable", 5],
  ])("a replaced commit whose last reason was %s gives %i, and only with the flag", (reason, code) => {
    expect(codeAt(at(NEXT, "Succeeded"), { reason })).toBe(code);
    expect(codeAt(at(NEXT, "Succeeded"), { reason }, false)).toBe(4);
  });

  test("a commit that has come back is judged anew", () => {
    expect(codeAt(at(OURS, "InProgress"), { reason: "Succeeded" })).toBe(4);
  });

  test("a wait that is overtaken gets its answer from the record, once that has been read", () => {
    const one = evaluator({ recorded: true });
    one.observe(at(OURS, "InProgress"), 0);
    const next = (found: any) => one.observe(at(NEXT, "Pending"), 0, () => found).code;
    expect(["asking", { reason: "Failed" }, undefined].map(next)).toEqual([4, 2, 5]);
  });
});
