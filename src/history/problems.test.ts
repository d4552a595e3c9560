import { expect, test } from "vitest";
import { COMMIT, countsOf, reference, statusWith, syncWith } from "../../test/unit/fixtures.ts";
import { formatMessage } from "../stabilizing/message.ts";
import { observationOf } from "./observation.ts";
import { problemsInStatus } from "./problems.ts";

const cause = { object: { kind: "Pod", name: "web-1" }, reason: "OOMKilled", message: "app ran out of memory" };
const WORST: any[] = [
  { object: reference("web"), phase: "failed", message: "0/2 ready", cause, inherited: false },
  { object: reference("api"), phase: "progressing", message: "1/2 ready", inherited: false },
];

test("a message that another process wrote gives the problems that its status had", () => {
  const status = statusWith({
    reason: "Failed",
    counts: countsOf({ failed: 1, progressing: 1 }),
    problems: () => WORST,
  });
  const { message } = formatMessage(status, undefined);
  const condition = { type: "Stabilizing", reason: "Failed", commit: COMMIT, message };
  const sync = syncWith({ conditions: [{ ...condition, lastUpdateTime: "2026-03-04T05:06:07Z" }] });

  const { problems } = problemsInStatus(sync, status, WORST);
  expect(problems).toMatchObject([
    { name: "web", failed: true, cause },
    { name: "api", failed: false },
  ]);
  expect(observationOf(sync, [reference("api"), reference("web")])!.problems).toEqual(problems);
});

test("the problems that are not kept are counted, and an error of the sync comes first", () => {
  const status = statusWith({ reason: "Blocked", blocker: "KNV2009", counts: countsOf({ failed: 30, pending: 9 }) });
  expect(problemsInStatus(syncWith({}), status, WORST)).toMatchObject({
    problems: [{ kind: "RepoSync", message: "KNV2009" }, { name: "web" }, { name: "api" }],
    omittedProblems: 28,
  });
});
