// What `wait` answers and how soon, at the default flags, beside the real workload controllers.
import { setTimeout as delay } from "node:timers/promises";
import { Pipeline, type PipelineOptions } from "../test/e2e/early-failure/pipeline.ts";
import { FAILING, GOOD_COMMIT, MENDING, play, SLOW } from "../test/e2e/early-failure/scenarios.ts";
import type { Outcome, Scenario } from "../test/e2e/early-failure/scenarios.ts";
import { Child, temporaryFolder, type ControlPlane } from "../test/support/index.ts";
import { spreadOf } from "./usage.ts";
import { inParallel, range } from "./workloads.ts";

/** The `dist/stabilizer.js` of another version, with which the time of a good commit is compared. */
export const BASELINE_BIN = process.env.BASELINE_BIN;

/** One kind of `wait`, over all runs of a scenario. */
export interface Waits {
  /** How many runs gave each exit code. */
  readonly codes: Record<string, number>;
  /** Runs with the expected code and, for a failure, its cause. */
  readonly right: number;
  readonly medianSeconds: number;
  readonly slowestSeconds: number;
}

export interface Row {
  readonly name: string;
  readonly expectedCode: number;
  readonly runs: number;
  readonly live: Waits;
  readonly published: Waits;
  /** Runs in which the controller published Failed for the commit. */
  readonly failedPublished: number;
}

export interface Verdicts {
  readonly failing: Row[];
  readonly slow: Row[];
  readonly mending: Row[];
  readonly good: Row;
  readonly baseline?: Row;
}

/** The kubelet's retries are random, so one run would not show the spread. */
const TIMED_RUNS = 3;
const GOOD_RUNS = 5;
const MENDS_AT_ONCE = 12;
const WAITS = [true, false].map((live) => ({ live, timeoutSeconds: 420 }));

const isRight = ({ cause }: Scenario, { code, stdout }: Outcome["exits"][number]): boolean =>
  cause ? code === 2 && cause.test(stdout) : code === 0;

function rowOf(scenario: Scenario, outcomes: readonly Outcome[]): Row {
  const [live, published] = WAITS.map((_, index): Waits => {
    const exits = outcomes.map(({ exits }) => exits[index]!);
    const codes: Record<string, number> = {};
    for (const { code } of exits) codes[String(code)] = (codes[String(code)] ?? 0) + 1;
    const seconds = exits.map((exit) => exit.seconds);
    const right = exits.filter((exit) => isRight(scenario, exit)).length;
    return { codes, right, medianSeconds: spreadOf(seconds).median, slowestSeconds: Math.max(...seconds) };
  }) as [Waits, Waits];
  const failedPublished = outcomes.filter(({ reasons }) => reasons.includes("Failed")).length;
  const expectedCode = scenario.cause ? 2 : 0;
  return { name: scenario.name, expectedCode, runs: outcomes.length, live, published, failedPublished };
}

export async function measureVerdicts(
  plane: ControlPlane,
  mendingRuns: number,
  progress: (text: string) => void,
): Promise<Verdicts> {
  async function run(scenario: Scenario, options: PipelineOptions = {}): Promise<Outcome> {
    const pipeline = new Pipeline(plane, { user: plane.users.stabilizer, ...options });
    try {
      const outcome = await play(await pipeline.start(), scenario, WAITS);
      for (const exit of outcome.exits.filter((exit) => !isRight(scenario, exit))) {
        progress(`${scenario.name}: wrong answer, exit ${exit.code}\n${exit.stderr}${exit.stdout}`);
      }
      return outcome;
    } finally {
      await pipeline.stop();
    }
  }

  /** The runs overlap, but start a little apart, so that their processes do not all load at once. */
  function overlapping(scenarios: readonly Scenario[]): Promise<Row[]> {
    const rows = scenarios.map(async (scenario, index) => {
      const runs = range(TIMED_RUNS).map((n) => delay((index * TIMED_RUNS + n) * 1000).then(() => run(scenario)));
      return rowOf(scenario, await Promise.all(runs));
    });
    return Promise.all(rows);
  }

  async function repeated(scenarios: readonly Scenario[]): Promise<Row[]> {
    const outcomes = new Map(scenarios.map((scenario): [Scenario, Outcome[]] => [scenario, []]));
    const queue = range(mendingRuns).flatMap(() => scenarios);
    const runNext = async (scenario: Scenario, index: number): Promise<void> => {
      if (index % 40 === 0) progress(`mending commits: ${index} of ${queue.length}`);
      outcomes.get(scenario)!.push(await run(scenario));
    };
    await inParallel(queue, runNext, MENDS_AT_ONCE);
    return [...outcomes].map(([scenario, each]) => rowOf(scenario, each));
  }

  // Alone, since these times are compared to within a second. The two builds take turns.
  progress("a good commit");
  const spawn = (args: string[]): Child =>
    new Child(process.execPath, [BASELINE_BIN!, ...args], { env: { HOME: temporaryFolder(), KUBECONFIG: undefined } });
  const good: Outcome[] = [];
  const baseline: Outcome[] = [];
  while (good.length < GOOD_RUNS) {
    good.push(await run(GOOD_COMMIT));
    if (BASELINE_BIN) baseline.push(await run(GOOD_COMMIT, { spawn }));
  }

  // The mending commits keep the processor busy, so they begin only when the failures have been timed.
  progress("failing and slow commits");
  const failures = overlapping(FAILING);
  const [failing, slow, mending] = await Promise.all([
    failures,
    overlapping(SLOW),
    failures.then(() => repeated(MENDING)),
  ]);
  return {
    failing,
    slow,
    mending,
    good: rowOf(GOOD_COMMIT, good),
    baseline: BASELINE_BIN ? rowOf(GOOD_COMMIT, baseline) : undefined,
  };
}
