// The RolloutHistory, while the process is killed and its replies are lost.
import fc from "fast-check";
import { expect, test } from "vitest";
import { disagreements, rolloutsEverIn } from "../support/rollouts.ts";
import { PLAIN, recordedHistories, type History, type Step } from "./history.ts";
import { simulate, type Outcome } from "./simulate.ts";
import { wrongChanges } from "./truth/changes.ts";

const drawn = (seed: number, commits: number): History =>
  fc.sample(recordedHistories(commits), { seed, numRuns: 1, unbiased: true })[0]!;

/** The server forgets the sync's past versions, and with them the conditions that were not recorded in time. */
const compacts = (step: Step) => step.do === "expire" && step.kind === "RootSync";

test.each([0, 1])("through 200 commits, the record has each condition that was published (seed %i)", async (seed) => {
  // The reconciler skips a commit that is replaced during an apply, so there are more of them, and further apart.
  const history = drawn(seed, 300);
  const steps = history.steps
    .filter((step) => !compacts(step))
    .map((step) => (step.do === "commit" ? { ...step, after: step.after + 20_000 } : step));
  const { violation, published, records, reached, kills } = await simulate({ ...history, steps });

  expect(violation).toBeUndefined();
  expect(disagreements(published, records)).toEqual([]);
  expect(new Set(published.map(({ commit }) => commit)).size).toBeGreaterThanOrEqual(200);
  expect(kills).toBeGreaterThan(100);
  expect(reached).toContain("a lost reply");
  expect(records.at(-1).rollouts).toHaveLength(50);
});

test("what the server has forgotten before it was recorded is marked as a gap", async () => {
  const steps: Step[] = [
    { after: 8000, do: "outage", kind: "RolloutHistory", for: 20_000 },
    { after: 0, do: "commit", changes: { web: "failing" } },
    { after: 8000, do: "commit", changes: { web: "healthy" } },
    { after: 8000, do: "restart", down: 5000 },
  ];
  // The faults end with the last step.
  const last: Step = { after: 30_000, do: "re-sync" };
  const play = (...more: Step[]) =>
    simulate({ ...PLAIN, keepsRecord: true, objects: { web: "healthy" }, steps: [...steps, ...more, last] });
  const outline = ({ records }: Outcome) =>
    rolloutsEverIn(records).map(({ commit, outcome, transitions }) => [commit[1], outcome, !!transitions[0].gap]);

  expect(outline(await play())).toEqual([
    ["1", "Succeeded", false],
    ["2", "Failed", false],
    ["3", "Succeeded", false],
  ]);
  expect(outline(await play({ after: 0, do: "expire", kind: "RootSync", as: "status" }))).toEqual([
    ["1", "Succeeded", false],
    ["3", "Succeeded", true],
  ]);
});

test.each([
  [1000, false],
  [45_000, true],
])("a commit that comes while the sync cannot be watched for %i ms follows a gap: %s", async (outage, marked) => {
  const steps: Step[] = [
    { after: 8000, do: "outage", kind: "RootSync", for: outage },
    { after: 0, do: "commit", changes: { web: "slow" } },
  ];
  const { records } = await simulate({ ...PLAIN, keepsRecord: true, objects: { web: "healthy" }, steps });
  expect(rolloutsEverIn(records).map(({ transitions }) => !!transitions[0].gap)).toEqual([false, marked]);
});

test("in 200 short histories, a rollout is said to have changed only what it did", async () => {
  let [rollouts, whole] = [0, 0];
  const faults: string[] = [];
  for (let seed = 0; seed < 200; seed++) {
    const history = drawn(seed, 5);
    const { violation, published, records, world } = await simulate(history);
    expect(violation, `seed ${seed}`).toBeUndefined();
    expect(disagreements(published, records, history.steps.some(compacts)), `seed ${seed}`).toEqual([]);
    const recorded = rolloutsEverIn(records);
    rollouts += recorded.length;
    whole += recorded.filter(({ changes }) => changes.unknown.length === 0).length;
    faults.push(...wrongChanges(recorded, world).map((fault) => `seed ${seed}: ${fault}`));
  }
  expect(faults).toEqual([]);
  // A record that called everything unknown would never be wrong.
  expect(whole / rollouts).toBeGreaterThan(0.3);
});
