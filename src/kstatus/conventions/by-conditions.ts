import { asString, asTime, type JsonObject } from "../../util/json.ts";
import { describe, readCondition, type Condition } from "../conditions.ts";
import { asGeneration, isStale, notObserved } from "../generation.ts";
import type { Result, Status } from "../verdict.ts";
import { signal, worst } from "./signal.ts";
import { meaningOf, wordsOf, type Meaning } from "./words.ts";

interface Entry extends Condition {
  readonly source: JsonObject;
  readonly meaning: Meaning | undefined;
  readonly time: number | undefined;
}

/** Summary conditions, which describe the whole object. The first one present is used. */
const SUMMARIES = ["ready", "available", "healthy", "succeeded", "successful", "complete", "completed"];
/** Types that say whether the latest spec was accepted. If it was not, an object often stays Ready on its old spec. */
const ABOUT_SPEC = /\b(synced|synchronized|reconciled|reconcile success\w*|applied|accepted|valid|healthy|available)$/;
/** Types that are False on a healthy object that is idle, or that describe something optional. */
const ADVISORY = /\b(warnings?|deprecated|upgradeable|backups?|updates? available|upgrades? available|active)\b/;
/** Suffixes of types that name a bad state, so False is the healthy value. */
const NEGATIVE_POLARITY =
  /\b(un\w+|dis\w+ed|limited|throttled|ignored|drifted|deleted|detached|detected|exceeded|exhausted|reached|required|needed|locked|terminated|cancell?ed|evicted|skipped|changed|modified|outdated|triggered)$/;

/** Evaluates a list of conditions of positive or negative polarity. `path` is the list's field path. */
export function byConditions(list: JsonObject[], generation: number | undefined, path: string): Result | undefined {
  // Some operators append to the list, so the last entry of each type wins. If no entry has a status, the list is a
  // history and its last entry is the current state.
  const last = list.at(-1);
  const sources = last && list.every(({ status }) => status === undefined) ? [{ ...last, status: "True" }] : list;
  const all = [...new Map(sources.map((source) => [source.type, entryOf(source)])).values()];
  const summary = SUMMARIES.map((name) => all.find(({ type }) => type.toLowerCase() === name)).find(Boolean);

  const withGeneration = (summary?.source.observedGeneration ? [summary] : all).filter(({ source }) =>
    asGeneration(source.observedGeneration),
  );
  const [first] = withGeneration;
  if (generation && first && withGeneration.every(({ source }) => isStale(source, generation))) {
    return notObserved("convention", generation, `${path}[${first.type}].observedGeneration`);
  }

  const entries = all.filter((entry) => entry === summary || isRelevant(entry));
  const trueSummary = summary?.status === "True" ? summary : undefined;
  const busy = entries.some((entry) => isBusy(entry, trueSummary));
  const noneTrue = all.every(({ status }) => status !== "True");
  const resultFor = (entry: Entry, status: Status | undefined): Result | undefined =>
    status && signal(status, describe(entry), `${path}[${entry.type}]`);
  return worst([
    summary && resultFor(summary, summaryStatus(summary)),
    ...entries.map((entry) => {
      if (entry === summary) return undefined;
      const status = trueSummary
        ? statusDespiteSummary(trueSummary, entry)
        : (statusWithoutSummary(entry) ?? (noneTrue ? statusOfUnknownType(entry) : undefined));
      // A failure is only InProgress if another condition shows work in progress, or if it is for an older generation.
      return resultFor(
        entry,
        status === "Failed" && (busy || isStale(entry.source, generation)) ? "InProgress" : status,
      );
    }),
  ]);
}

function entryOf(source: JsonObject): Entry {
  const condition = readCondition(source);
  // Ignore a domain prefix such as `example.com/`.
  const meaning = meaningOf(condition.type.slice(condition.type.lastIndexOf("/") + 1));
  return { ...condition, source, meaning, time: asTime(source.lastTransitionTime) };
}

function isRelevant({ type, reason, message, source }: Entry): boolean {
  // Skip informational conditions, including those that some operators use to publish a number.
  if (asString(source.severity) === "Info" || /^\d+$/.test(message)) return false;
  const broken = type === "Active" && (meaningOf(reason) === "failed" || /\bnot found$/.test(wordsOf(reason)));
  return broken || !ADVISORY.test(wordsOf(type));
}

function summaryStatus({ type, status, reason }: Entry): Status | undefined {
  // A Complete condition can be True with a reason that reports a failure.
  const endedBadly = type.startsWith("Complete") && meaningOf(reason) === "failed";
  if (status === "True") return endedBadly ? "Failed" : "Current";
  if (status === "") return undefined;
  // For run-to-completion kinds, Succeeded is Unknown while running and False only after a failure.
  return type === "Succeeded" && status === "False" && meaningOf(reason) === "failed" ? "Failed" : "InProgress";
}

function isBusy(entry: Entry, trueSummary: Entry | undefined): boolean {
  if (entry.meaning !== "busy" || entry.status !== "True") return false;
  // A Deployment's Progressing stays True when it is done, and many operators copy that.
  const reason = meaningOf(entry.reason);
  if (reason === "good") return false;
  return !trueSummary || (!isBefore(entry, trueSummary) && (entry.type !== "Progressing" || reason === "busy"));
}

function isBefore(entry: Entry, other: Entry): boolean {
  return entry.time !== undefined && other.time !== undefined && entry.time < other.time;
}

/** The status that a condition implies when no summary condition is True. */
function statusWithoutSummary(entry: Entry): Status | undefined {
  const { type, status, meaning } = entry;
  const reason = meaningOf(entry.reason);
  if (status === "True") {
    if (meaning === "failed" || type === "Degraded") return "Failed";
    if (meaning === "unwell" || isBusy(entry, undefined)) return "InProgress";
    return meaning === "good" ? "Current" : undefined;
  }
  if (meaning === "failed" || meaning === "unwell" || status === "") return undefined;
  if (entry.reason === "ProgressDeadlineExceeded") return "Failed";
  if (meaning === "good") {
    const finished = type === "Running" && reason === "good";
    return finished || reason === "paused" ? undefined : "InProgress";
  }
  return status === "False" && reason === "failed" ? "InProgress" : undefined;
}

/** An unknown type such as `Advertised` usually should be True. This is used only when no condition is True. */
function statusOfUnknownType({ type, meaning, reason }: Entry): Status | undefined {
  const words = wordsOf(type);
  const goal = meaning === undefined && /(ed|able)$/.test(words) && !NEGATIVE_POLARITY.test(words);
  return goal && meaningOf(reason) !== "good" && reason !== "AsExpected" ? "InProgress" : undefined;
}

/** The status that a condition implies when the summary is True. Only a clear, recent problem overrides it. */
function statusDespiteSummary(summary: Entry, entry: Entry): Status | undefined {
  if (isBusy(entry, summary)) return "InProgress";
  if (entry.meaning === "busy") return entry.reason === "ProgressDeadlineExceeded" ? "Failed" : undefined;
  if (entry.status === "True") {
    if (entry.type === "Degraded") return "Failed";
    return entry.meaning === "failed" && !isBefore(entry, summary) ? "Failed" : undefined;
  }
  const refused = entry.status === "False" && entry.meaning === "good" && ABOUT_SPEC.test(wordsOf(entry.type));
  const whole = !wordsOf(entry.type).includes(" ");
  const reason = meaningOf(entry.reason);
  return refused && (reason === "failed" || (whole && reason !== "paused" && reason !== "good"))
    ? "InProgress"
    : undefined;
}
