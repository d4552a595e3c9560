// `npm run soak`: plays many histories in worker processes, or one with its trace.
import { availableParallelism } from "node:os";
import { InvalidArgumentError, program } from "commander";
import { coverageTable, shortfalls } from "./coverage.ts";
import { PLAIN, type History } from "./history.ts";
import { surveyInWorkers, type Plan } from "./pool.ts";
import { abridged, describeFinding, historyOf, shrink } from "./search.ts";
import { simulate } from "./simulate.ts";

const PROGRESS_PERIOD = 15_000;
/** A smaller run may miss a rare milestone by chance. */
const ENOUGH_FOR_COVERAGE = 1000;
/** For each kind of finding. */
const FINDINGS_SHOWN = 20;
/** The share of histories in which bad news may come later than the referee expects. No other finding is allowed. */
const MOST_LATE = 0.001;

const whole = (least: number) => (text: string) => {
  if (!/^\d{1,9}$/.test(text) || Number(text) < least) {
    throw new InvalidArgumentError(`Expected a whole number from ${least} to 999999999.`);
  }
  return Number(text);
};

const options = program
  .name("npm run soak --")
  .option("--histories <count>", "how many to play", whole(1), 100_000)
  .option("--from <seed>", "the first seed", whole(0), 0)
  .option("--workers <count>", "processes to play them in", whole(1), availableParallelism())
  .option("--sharded", "play histories in which the inventory is sharded, and its client crashes")
  .option("--replay <seed>", "play one history, shrunk if it fails, and print every step", whole(0))
  .option("--history <json>", "the same for a history as --replay prints it", (text) => JSON.parse(text) as History)
  .parse()
  .opts<Plan & { replay?: number; history?: History }>();

async function show(history: History): Promise<boolean> {
  const { violation } = await simulate(history, console.log);
  console.log(`\n${abridged(history)}\n`);
  console.log(violation ? `${violation.promise}: ${violation.detail}` : "No promise is broken.");
  return !violation;
}

async function replay(seed: number): Promise<boolean> {
  const { violation } = await simulate(historyOf(seed, options.sharded));
  return show(violation ? await shrink({ ...violation, seed }, options.sharded) : historyOf(seed, options.sharded));
}

async function soak(plan: Plan): Promise<boolean> {
  const { histories } = plan;
  const started = Date.now();
  let reportedAt = started;
  const total = await surveyInWorkers(plan, ({ histories: done, findings }, part) => {
    for (const finding of part.findings) {
      const earlier = findings.slice(0, findings.indexOf(finding)).filter(({ promise }) => promise === finding.promise);
      if (earlier.length < FINDINGS_SHOWN) console.log(describeFinding(finding));
    }
    if (done < histories && Date.now() < reportedAt + PROGRESS_PERIOD) return;
    reportedAt = Date.now();
    const seconds = Math.round((reportedAt - started) / 1000);
    console.error(`${done} of ${histories} histories in ${seconds} s, ${findings.length} with a finding`);
  });

  console.log(coverageTable(total, plan.sharded));
  const missed = histories >= ENOUGH_FOR_COVERAGE ? shortfalls(total, plan.sharded) : [];
  for (const line of missed) console.log(`Out of bounds: ${line}`);
  if (total.findings[0])
    console.log(`To see one: npm run soak --${plan.sharded ? " --sharded" : ""} --replay ${total.findings[0].seed}`);
  const late = total.findings.filter(({ promise }) => promise === "late news").length;
  const broken = total.findings.length - late;
  console.log(`Of ${total.histories} histories, ${broken} broke a promise, and ${late} brought bad news late.`);
  return broken + missed.length === 0 && late <= histories * MOST_LATE;
}

if (options.history) process.exitCode = Number(!(await show({ ...PLAIN, ...options.history })));
else if (options.replay !== undefined) process.exitCode = Number(!(await replay(options.replay)));
else process.exitCode = Number(!(await soak(options)));
