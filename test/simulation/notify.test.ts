// Notifications, while the process is killed, its writes fail, and so do the receivers.
import fc from "fast-check";
import { expect, test } from "vitest";
import { disagreements } from "../support/rollouts.ts";
import { PLAIN, recordedHistories, type History, type Step } from "./history.ts";
import { simulate, type Outcome } from "./simulate.ts";
import { wrongChat, wrongEvents, wrongMarks } from "./truth/deliveries.ts";

const HISTORIES = Number(process.env.STABILIZER_TEST_HISTORIES ?? 200);

/** Conditions that the server forgets before they are recorded are a gap, and are never sent. */
const compacts = (step: Step) => step.do === "expire" && step.kind === "RootSync";

function drawn(seed: number, commits: number): History {
  const history = fc.sample(recordedHistories(commits, true), { seed, numRuns: 1, unbiased: true })[0]!;
  return { ...history, steps: history.steps.filter((step) => !compacts(step)) };
}

const faultsOf = (outcome: Outcome) => [
  ...disagreements(outcome.published, outcome.records),
  ...[...wrongEvents(outcome), ...wrongMarks(outcome), ...wrongChat(outcome)],
  ...(outcome.receivers.tooEarly > 0 ? ["a Retry-After was ignored"] : []),
];

const play = (...steps: Step[]) =>
  simulate({ ...PLAIN, keepsRecord: true, notifies: true, objects: { web: "healthy" }, steps });
const heard = ({ receivers }: Outcome) =>
  receivers.arrivals.chat.map(({ body }) => body.text.replace(/(:| on) .*/, ""));

test("no ending is lost, none arrives under two ids, and no commit is green that did not succeed", async () => {
  const faults: string[] = [];
  const met = new Set<string>();
  const seen = { kills: 0, events: 0, repeats: 0, marks: 0, messages: 0 };
  for (let seed = 0; seed < HISTORIES; seed++) {
    const outcome = await simulate(drawn(seed, 8));
    const { audit, marks, chat } = outcome.receivers.arrivals;
    const ids = new Set(audit.map(({ body }) => body.id));
    if (outcome.violation) faults.push(`seed ${seed}: ${outcome.violation.promise}: ${outcome.violation.detail}`);
    else faults.push(...faultsOf(outcome).map((fault) => `seed ${seed}: ${fault}`));
    for (const fault of outcome.receivers.met) met.add(fault);
    seen.kills += outcome.kills;
    seen.events += ids.size;
    seen.repeats += audit.length - ids.size;
    seen.marks += marks.length;
    seen.messages += chat.length;
  }
  console.log(`${HISTORIES} histories: ${JSON.stringify(seen)}`);
  expect(faults).toEqual([]);
  expect([...met].sort()).toEqual(["down", "error", "hang", "kill", "lost reply", "rate limit"]);
  for (const count of Object.values(seen)) expect(count).toBeGreaterThan(20);
});

test("a receiver that is down for an hour, through a restart, then gets everything in order", async () => {
  const down = (["marks", "chat", "audit"] as const).map((name): Step => ({
    after: 3000,
    do: "fail receiver",
    name,
    how: "down",
    for: 3_600_000,
  }));
  const commits = (["failing", "healthy", "stuck", "healthy"] as const).map((web): Step => ({
    after: 200_000,
    do: "commit",
    changes: { web },
  }));
  const outcome = await play(...down, ...commits, { after: 200_000, do: "restart", down: 5000 });
  expect(faultsOf(outcome)).toEqual([]);
  expect(heard(outcome)).toEqual(["Failed", "Recovered"]);
  const late = outcome.receivers.arrivals.marks.slice(-4);
  expect(late.map(({ body }) => body.state)).toEqual(["failure", "success", "error", "success"]);
  expect(late[0]!.at - outcome.receivers.arrivals.marks[0]!.at).toBeGreaterThan(3_600_000);
});

test.each([
  [20_000, []],
  [100_000, ["Blocked", "Recovered"]],
])("after a fetch that fails for %i ms, with a restart in it, the chat has heard %j", async (time, messages) => {
  const outcome = await play({ after: 8000, do: "fail fetch", for: time }, { after: 8000, do: "restart", down: 500 });
  expect(outcome.receivers.arrivals.audit.map(({ body }) => body.data.reason)).toContain("Blocked");
  expect(heard(outcome)).toEqual(messages);
  expect(outcome.receivers.arrivals.marks.filter(({ body }) => body.state !== "pending")).toHaveLength(1);
});

test("more commits onto the same failure are marked, and the chat hears only of one that breaks something else", async () => {
  const changes = [{ web: "failing" }, { settings: "healthy" }, { flags: "healthy" }, { api: "failing" }] as const;
  const commits = changes.map((each): Step => ({ after: 200_000, do: "commit", changes: each }));
  const outcome = await play(...commits, { after: 200_000, do: "fix", to: "healthy" });
  expect(outcome.receivers.arrivals.marks.filter(({ body }) => body.state === "failure")).toHaveLength(4);
  expect(heard(outcome)).toEqual(["Failed", "Failed", "Recovered"]);
});

test("a sync that flaps a hundred times is heard of a few times, and is left green", async () => {
  const flaps = Array.from({ length: 200 }, (_, n): Step => {
    return { after: 4000, do: "disturb", name: "db", to: n % 2 ? "Current" : "Failed" };
  });
  const outcome = await play({ after: 8000, do: "commit", changes: { db: "healthy" } }, ...flaps);
  const { audit, marks } = outcome.receivers.arrivals;
  expect(wrongEvents(outcome)).toEqual([]);
  expect(audit.length).toBeGreaterThan(190);
  expect(heard(outcome)).toEqual(["Failed", "Recovered", "Failed", "Recovered", "Failed", "Recovered"]);
  expect(marks.length).toBeLessThanOrEqual(8);
  expect(marks.at(-1)!.body.state).toBe("success");
});
