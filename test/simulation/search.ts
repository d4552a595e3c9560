import fc from "fast-check";
import type { Coverage } from "./coverage.ts";
import { histories, PLAIN, shardedHistories, type History } from "./history.ts";
import { simulate } from "./simulate.ts";
import type { Violation } from "./truth/referee.ts";

export interface Finding extends Violation {
  readonly seed: number;
}

export interface Survey extends Coverage {
  readonly findings: Finding[];
}

/** One seed is one history, so that any of them can be played again alone. */
const drawing = (seed: number) => ({ seed, numRuns: 1, unbiased: true });

const generatorOf = (sharded = false) => (sharded ? shardedHistories : histories);

export const historyOf = (seed: number, sharded?: boolean): History =>
  fc.sample(generatorOf(sharded), drawing(seed))[0]!;

export const emptySurvey = (): Survey => ({ histories: 0, reached: {}, findings: [] });

export function add(total: Survey, part: Survey) {
  total.histories += part.histories;
  total.findings.push(...part.findings);
  for (const [what, count] of Object.entries(part.reached)) total.reached[what] = (total.reached[what] ?? 0) + count;
}

/** Plays the histories of `count` seeds in a row. */
export async function survey(first: number, count: number, sharded?: boolean): Promise<Survey> {
  const total = emptySurvey();
  for (let seed = first; seed < first + count; seed++) {
    const { violation, reached } = await simulate(historyOf(seed, sharded));
    const once = Object.fromEntries([...reached].map((what) => [what, 1]));
    add(total, { histories: 1, reached: once, findings: violation ? [{ ...violation, seed }] : [] });
  }
  return total;
}

/** The smallest history that fast-check can find which fails in the same way as the seed's. */
export async function shrink({ seed, ...violation }: Finding, sharded?: boolean): Promise<History> {
  const kindOf = (found?: Violation) => `${found?.promise} ${found?.detail.replace(/\d/g, "")}`;
  const keeps = async (history: History) => kindOf((await simulate(history)).violation) !== kindOf(violation);
  const { counterexample } = await fc.check(fc.asyncProperty(generatorOf(sharded), keeps), drawing(seed));
  return counterexample?.[0] ?? historyOf(seed, sharded);
}

/** A history as JSON, without the settings that are plain. */
export function abridged(history: History): string {
  const plain: Record<string, unknown> = { ...PLAIN };
  const unusual = Object.entries(history).filter(
    ([key, value]) => JSON.stringify(value) !== JSON.stringify(plain[key]),
  );
  return JSON.stringify(Object.fromEntries(unusual));
}

export function describeFinding({ seed, promise, detail, at }: Finding): string {
  return `seed ${seed}, at ${at / 1000} s: ${promise}: ${detail}`;
}
