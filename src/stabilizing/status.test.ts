import { expect, test } from "vitest";
import { COMMIT, EARLIER_COMMIT } from "../../test/unit/fixtures.ts";
import { member } from "../../test/unit/members.ts";
import { problemOf, problemsOf } from "./status.ts";

const PRUNE = { strategy: "Delete" };

test.for([
  ["applyFailed", "Failed", {}, "its apply failed"],
  ["applyFailed", undefined, PRUNE, "its delete failed"],
  ["skipped", "NotFound", {}, "its apply was skipped"],
  ["failed", "Failed", PRUNE, "was pruned, and has come back"],
  ["pending", "Failed", PRUNE, "not pruned yet"],
  ["pending", "Failed", { token: EARLIER_COMMIT }, "still at commit 0ddba11"],
  ["pending", "Failed", {}, "not applied yet"],
  ["pending", "Failed", { token: "" }, "not applied yet"],
  ["pending", undefined, {}, "not applied yet"],
  ["failed", "Failed", {}, "is Failed", "OOMKilled"],
  ["progressing", "Terminating", PRUNE, "is Terminating"],
  ["unknown", undefined, {}, "not read yet"],
] as const)("why an object is in the way: %s, %s, %j", ([phase, status, fields, message, cause]) => {
  const obstacle = { phase, member: member("web", status, { cause: "OOMKilled", ...fields }) };
  expect(problemOf(obstacle, COMMIT)).toMatchObject({ status, message, cause });
});

test("with no commit, a token is not called an old one", () => {
  expect(problemOf({ phase: "pending", member: member("web", "Current") }, "").message).toBe("not applied yet");
});

test("among objects in progress, those with a stuck Pod are named first, and then those with a cause", () => {
  const cause = { reason: "ImagePullBackOff", message: "" };
  const obstacles: any = [
    { phase: "progressing", member: member("a", "InProgress") },
    { phase: "progressing", member: member("b", "InProgress", { cause, pods: { pods: [{}] } }) },
    { phase: "progressing", member: member("c", "InProgress", { cause, pods: { pods: [{}, { stuck: {} }] } }) },
    { phase: "failed", member: member("d", "Failed") },
  ];
  expect(problemsOf(obstacles, COMMIT).map(({ object }) => object.name)).toEqual(["d", "c", "b", "a"]);
});

test.for([1, 3, 40])("the worst %i obstacles are the first of them all, in whatever order they come", (limit) => {
  const obstacles: any = Array.from({ length: 100 }, (_, n) => (n * 37) % 100).map((n) =>
    n % 45 === 44
      ? { phase: "failed", member: member(`web-${n}`, "Failed") }
      : { phase: "progressing", member: member(`web-${n}`, "InProgress") },
  );
  expect(problemsOf(obstacles, COMMIT, limit)).toEqual(problemsOf(obstacles, COMMIT).slice(0, limit));
});
