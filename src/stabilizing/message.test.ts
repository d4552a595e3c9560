import fc from "fast-check";
import { expect, test } from "vitest";
import { condition } from "../../test/unit/evaluation.ts";
import {
  COMMIT,
  countsOf,
  EARLIER_COMMIT,
  NOW,
  reference,
  seen,
  statusWith,
  syncWith,
} from "../../test/unit/fixtures.ts";
import { describeReference } from "../configsync/reference.ts";
import { progressOf } from "./apply-progress.ts";
import {
  formatMessage,
  formatProblem,
  parseAssumedKinds,
  parseCrash,
  parseDependent,
  parseGist,
  parseSummary,
  reportsStall,
} from "./message.ts";
import { problemsOf } from "./status.ts";
import { formatTrailer, splitTrailer } from "./trailer.ts";

const obstacle = (name, phase, objectStatus, strategy = "Apply", cause?): any => ({
  phase,
  member: { item: { ...reference(name), strategy }, objectStatus, cause },
});

const compose = (obstacles, counts = {}, [note]: string[] = []) =>
  formatMessage(
    statusWith({ counts: countsOf(counts), note, problems: (limit) => problemsOf(obstacles, COMMIT, limit) }),
    undefined,
  ).message;

test("gives counts, then the worst objects with their causes, in any order of arrival", () => {
  const obstacles = [
    obstacle("late", "pending", seen("Current", { token: EARLIER_COMMIT })),
    obstacle("web", "progressing", seen("InProgress"), "Apply", {
      object: { kind: "Pod", name: "web-1" },
      reason: "OOMKilled",
      message: "",
    }),
    obstacle("api", "progressing", seen("InProgress")),
    obstacle("old", "failed", seen("Current"), "Delete"),
  ];
  const counts = { ready: 3, assumed: 1, pruned: 9, failed: 1, progressing: 2, pending: 1 };
  const expected =
    "4/8 ready (1 assumed), 1 failed, 2 in progress, 1 pending; note. Deployment shop/old: was pruned, and has come back. " +
    "Deployment shop/web: is InProgress; pod web-1 OOMKilled. Deployment shop/api: is InProgress. " +
    "Deployment shop/late: still at commit 0ddba11 [generation 1]";
  expect(compose(obstacles, counts, ["note"])).toBe(expected);
  expect(compose(obstacles.toReversed(), counts, ["note"])).toBe(expected);
});

test("stays within 1,024 characters on one line, and keeps its trailer", () => {
  const loud = seen("Failed", {}, { message: "\u001b[2J\n".repeat(100_000) });
  const message = compose(
    [..."abcdefgh"].map((name) => obstacle(name, "failed", loud)),
    { failed: 8 },
    ["n".repeat(9000)],
  );
  expect(message.length).toBeLessThanOrEqual(1024);
  expect(message).toMatch(/^0\/8 ready, 8 failed; [\x20-\x7e…]+ \[generation 1]$/);
});

test("a trailer reads back as it was written, whatever the message before it imitates", () => {
  const trailer = {
    generation: 12,
    sameCommit: true,
    since: NOW,
    spec: "1a2b3c4d",
    specSince: NOW - 5000,
    inherited: true,
    sidecar: true,
  };
  const text = formatTrailer(trailer);
  expect(text).toBe(
    " [generation 12, same commit, since 2026-03-04T05:06:07Z, spec 1a2b3c4d since 2026-03-04T05:06:02Z, inherited, sidecar]",
  );
  expect(splitTrailer(`x [generation 1]${text}`)).toEqual({ summary: "x [generation 1]", trailer });
  expect(splitTrailer("x [generation 2, from a later version]").trailer).toMatchObject({
    generation: 2,
    sidecar: false,
  });
  expect(splitTrailer("x [generation 2] y")).toEqual({ summary: "x [generation 2] y", trailer: {} });
});

test("a message reads back as the status that it was formatted from", () => {
  const words = ["pod", "web-1", "1/2 ready", "Error: 7.", "a; b", "Deployment shop/unlisted:", "[generation 9]", "é."];
  const text = fc.array(fc.constantFrom(...words), { minLength: 1, maxLength: 5 }).map((parts) => parts.join(" "));
  const problem = fc.record({
    object: fc.stringMatching(/^[a-z][a-z.:-]{0,6}$/).map((name) => reference(name)),
    message: text,
    cause: fc.option(fc.record({ reason: text, message: text }), { nil: undefined }),
  });
  const problems = fc.uniqueArray(problem, { selector: ({ object }) => object.name, maxLength: 3 });
  const rollout = fc.record({ generation: fc.nat(), reapplying: fc.boolean() });
  fc.assert(
    fc.property(problems, fc.nat(), fc.option(text, { nil: undefined }), rollout, (problems, ready, note, rollout) => {
      const counts = countsOf({ ready, failed: problems.length });
      const { message, headline } = formatMessage(
        statusWith({ counts, note, rollout, problems: () => problems }),
        undefined,
      );
      const { summary, trailer } = splitTrailer(message);
      const parsed = parseSummary(
        summary,
        problems.map(({ object }) => object),
      );
      expect(trailer).toMatchObject({ generation: rollout.generation, sameCommit: rollout.reapplying });
      expect({ ...parsed, causes: [...parsed.causes] }).toEqual({
        headline,
        readiness: { ready, total: ready + problems.length },
        failed: problems.length,
        failures: problems.length,
        causes: problems.map((problem: any) => [describeReference(problem.object), formatProblem(problem)]),
      });
    }),
  );
});

test.for([
  ["Stalled", true],
  ["ReconcilerFinalizerFailure", false],
] as const)("the message for a sync that has %s reads back as a stall: %s", ([type, stall]) => {
  const { blocker } = progressOf(syncWith({ conditions: [{ type, status: "True" }] }), { commit: COMMIT } as any);
  expect(reportsStall(formatMessage(statusWith({ note: blocker }), undefined).message)).toBe(stall);
});

test.for([
  ["a reason that is held", { held: true }, "Failed", true],
  ["a reason that is held for another rollout", { held: true, generation: 2 }, "Failed", false],
  ["a retry that fails with the same error", { blocker: "denied" }, "Blocked", true],
  ["a retry that fails with another error", { blocker: "too large" }, "Blocked", false],
  ["the first report of an error", { blocker: "denied" }, "Failed", false],
  ["a Blocked that the objects explain", {}, "Blocked", false],
] as const)("whether the previous message is kept for %s", ([, fields, reason, kept]) => {
  const previous = condition(reason, "1/2 ready; denied [generation 1]");
  expect(formatMessage(statusWith(fields), previous).message === previous.message).toBe(kept);
});

test.for([
  ["Deployment", "0/1 ready; pod web-1 CrashLoopBackOff: container app stopped with exit code 3", "web-1", "app"],
  ["Job", "0/1 completed; pod web-1 Error: init container setup stopped with exit code 1", "web-1", "setup"],
  ["Pod", "not ready; OOMKilled: container app ran out of memory (exit code 137)", "web", "app"],
  ["Widget", "its operator says; Error: container app is sad"],
  ["Deployment", "0/1 ready; pod web-1 ImagePullBackOff: app:2 not found"],
])("the container that crashed is read back from a %s's %j", ([kind, text, pod, container]) => {
  expect(parseCrash(text, reference("web", kind))).toEqual(pod && { namespace: "shop", pod, container });
});

test.for([
  ["n [generation 1]", true, "n [generation 1]"],
  ["n [generation 1, inherited]", false, "n [generation 1, inherited]"],
  ["other [generation 1]", true, "n [generation 1, inherited]"],
  ["other [generation 1, inherited]", false, "n [generation 1]"],
] as const)(
  "after %j, the mark of an inherited failure changes only with something else",
  ([before, inherited, after]) => {
    expect(formatMessage(statusWith({ note: "n", inherited }), condition("Pending", before)).message).toBe(after);
  },
);

test("names as many assumed kinds as fit, and they are read back", () => {
  const assumedKinds = Array.from({ length: 30 }, (_, index) => `Kind${index}.example.com`);
  const { headline } = formatMessage(statusWith({ counts: countsOf({ assumed: 30 }), assumedKinds }), undefined);
  expect(headline).toMatch(/^30\/30 ready \(30 assumed\); assumed kinds: Kind0.example.com, .* and 20 more$/);
  expect(parseAssumedKinds(headline!)).toEqual(assumedKinds.slice(0, 10));
  expect([parseAssumedKinds("1/1 ready (1 assumed)"), parseAssumedKinds("1/1 ready")]).toEqual([[], undefined]);
});

test("a message of version 0.1.0 is not rewritten only to name the assumed kinds", () => {
  const status = (assumed: number) =>
    statusWith({ reason: "Succeeded", counts: countsOf({ assumed }), assumedKinds: ["Widget.example.com"] });
  const message = "1/1 ready (1 assumed) [generation 1]";
  const stored: any = { reason: "Succeeded", commit: COMMIT, generation: 1, message, ...splitTrailer(message) };
  expect(formatMessage(status(1), stored).message).toBe(message);
  expect(formatMessage(status(2), stored).message).toContain("assumed kinds: Widget.example.com");
});

test.each([
  ["0/1 ready, in its StatefulSet db/main; pod main-0 Error: container app stopped", "apps", "StatefulSet", "main"],
  ["0/2 ready, among its Pods in db; pod main-0 Error: container app stopped", "", "Pod", "main-0"],
])("what a cluster-scoped owner's %j is about is read back", (text, group, kind, name) => {
  expect(parseDependent(text)).toEqual({ group, kind, namespace: "db", name });
  const owner = { group: "example.com", kind: "Platform", namespace: "", name: "main" };
  expect(parseCrash(text, owner)).toEqual({ namespace: "db", pod: "main-0", container: "app" });
});

test.each([
  ["2/2 ready; assumed kinds: Widget", [2, "", undefined]],
  [
    "0/2 ready, 2 failed. Deployment shop/web: stuck. Try again. Job shop/seed: failed",
    [0, "", "Deployment shop/web: stuck. Try again"],
  ],
  [
    "1/2 ready, 1 missing; sync error: KNV2009: denied. Namespace shop: not found",
    [1, "sync error: KNV2009: denied", "Namespace shop: not found"],
  ],
  [
    "source error: KNV2004: failed. Error output: no access",
    [undefined, "source error: KNV2004: failed. Error output: no access", undefined],
  ],
])("the gist of %s", (summary, expected) => {
  const { readiness, notes, worstObject } = parseGist(summary);
  expect([readiness?.ready, notes, worstObject]).toEqual(expected);
});
