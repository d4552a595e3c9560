// What is read once the wait in a context is over: the logs of crashed containers, and each sync's history.
import type { Api } from "../../kube/api.ts";
import { readLogs } from "../../reading/read-logs.ts";
import { hasSucceeded, type Outcome } from "./outcome.ts";
import type { RecordLookup } from "./record-lookup.ts";

export interface DetailOptions {
  /** Set by `--logs`. */
  readonly logLines: number | undefined;
  /** Whether the history is wanted even after a plain success, as it is for JSON. */
  readonly alwaysRecap: boolean;
}

interface Ended {
  readonly outcome: Outcome;
  readonly record: RecordLookup;
}

/** For all of a context's histories together, so that a slow server cannot hold the result back for long. */
const HISTORY_TIMEOUT = 5000;

export async function withDetails(api: Api, ended: readonly Ended[], options: DetailOptions): Promise<Outcome[]> {
  const failing = ended.flatMap(({ outcome }) => (hasLogs(outcome) && outcome.report) || []);
  const signal = AbortSignal.timeout(HISTORY_TIMEOUT);
  // Histories are read in this order, and those of failures matter most.
  const byNeed = [...ended].sort((a, b) => Number(hasSucceeded(a.outcome)) - Number(hasSucceeded(b.outcome)));
  const histories = new Map(byNeed.map((each) => [each, readHistory(each, options, signal)]));
  const logOf = options.logLines && failing.length > 0 ? await readLogs(api, failing, options.logLines) : undefined;
  return Promise.all(
    ended.map(async (each) => {
      const { outcome } = each;
      const { recap, recorded } = (await histories.get(each)) ?? {};
      return { ...outcome, logOf: hasLogs(outcome) ? logOf : undefined, recap, recorded: outcome.recorded ?? recorded };
    }),
  );
}

function hasLogs(outcome: Outcome): boolean {
  return outcome.relevant && !outcome.error && !outcome.fromRecord && !hasSucceeded(outcome);
}

async function readHistory(
  { outcome, record }: Ended,
  { alwaysRecap }: DetailOptions,
  signal: AbortSignal,
): Promise<Pick<Outcome, "recap" | "recorded"> | undefined> {
  const { report, awaited, relation, error, problem } = outcome;
  const plainSuccess = hasSucceeded(outcome) && relation !== "later";
  if (!report?.sync || error || problem || (plainSuccess && !alwaysRecap)) return undefined;
  return record.conclude(relation === "same" ? undefined : awaited, report.sync, !plainSuccess, signal);
}
