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

/** Types that speak for the whole object, in order of authority. */
const SUMMARIES = ["ready", "available", "healthy", "succeeded", "successful", "complete", "completed"];
/** Types that say whether the last spec was taken in. An object often stays Ready on its old spec when it was not. */
const ABOUT_SPEC = /\b(synced|synchronized|reconciled|reconcile success\w*|applied|accepted|valid|healthy|available)$/;
/** Types that are False on a healthy object that is idle, or that describe something optional. */
const ADVISORY = /\b(warnings?|deprecated|upgradeable|backups?|updates? available|upgrades? available|active)\b/;
/** Participles that name what a healthy object is not. */
const UNWANTED =
  /\b(un\w+|dis\w+ed|limited|throttled|ignored|drifted|deleted|detached|detected|exceeded|exhausted|reached|required|needed|locked|terminated|cancell?ed|evicted|skipped|changed|modified|outdated|triggered)$/;

/** Judges a list of conditions of either polarity. `path` is where the list stands. */
export function byConditions(list: JsonObject[], generation: number | undefined, path: string): Result | undefined {
  // Some operators append to the list, so the last entry of a type is the one that holds.
  // Where entries have no status at all, the list is a history, and its last type is the present state.
  const last = list.at(-1);
  const sources = last && list.every(({ status }) => status === undefined) ? [{ ...last, status: "True" }] : list;
  const all = [...new Map(sources.map((source) => [source.type, entryOf(source)])).values()];
  const summary = SUMMARIES.map((name) => all.find(({ type }) => type.toLowerCase() === name)).find(Boolean);

  const dated = (summary?.source.observedGeneration ? [summary] : all).filter(({ source }) =>
    asGeneration(source.observedGeneration),
  );
  const [first] = dated;
  if (generation && first && dated.every(({ source }) => isStale(source, generation))) {
    return notObserved("convention", generation, `${path}[${first.type}].observedGeneration`);
  }

  const entries = all.filter((entry) => entry === summary || matters(entry));
  const settled = summary?.status === "True" ? summary : undefined;
  const busy = entries.some((entry) => isBusy(entry, settled));
  const noneTrue = all.every(({ status }) => status !== "True");
  const say = (entry: Entry, status: Status | undefined): Result | undefined =>
    status && signal(status, describe(entry), `${path}[${entry.type}]`);
  return worst([
    summary && say(summary, summaryStatus(summary)),
    ...entries.map((entry) => {
      if (entry === summary) return undefined;
      const status = settled ? despite(settled, entry) : (alone(entry) ?? (noneTrue ? unmet(entry) : undefined));
      // Whoever says that it is still working has not given up, and an older spec's failure is not this one's.
      return say(entry, status === "Failed" && (busy || isStale(entry.source, generation)) ? "InProgress" : status);
    }),
  ]);
}

function entryOf(source: JsonObject): Entry {
  const condition = readCondition(source);
  // A domain before the name says whose condition it is, not what it means.
  const meaning = meaningOf(condition.type.slice(condition.type.lastIndexOf("/") + 1));
  return { ...condition, source, meaning, time: asTime(source.lastTransitionTime) };
}

function matters({ type, reason, message, source }: Entry): boolean {
  // Some operators publish a figure as a condition.
  if (asString(source.severity) === "Info" || /^\d+$/.test(message)) return false;
  const broken = type === "Active" && (meaningOf(reason) === "failed" || /\bnot found$/.test(wordsOf(reason)));
  return broken || !ADVISORY.test(wordsOf(type));
}

function summaryStatus({ type, status, reason }: Entry): Status | undefined {
  // Work that is complete may still have ended badly.
  const endedBadly = type.startsWith("Complete") && meaningOf(reason) === "failed";
  if (status === "True") return endedBadly ? "Failed" : "Current";
  if (status === "") return undefined;
  // For work that runs to an end, Succeeded is Unknown on the way and False only at a bad end.
  return type === "Succeeded" && status === "False" && meaningOf(reason) === "failed" ? "Failed" : "InProgress";
}

function isBusy(entry: Entry, settled: Entry | undefined): boolean {
  if (entry.meaning !== "busy" || entry.status !== "True") return false;
  // A Deployment's Progressing stays True when it is done, and many operators copy that.
  const reason = meaningOf(entry.reason);
  if (reason === "good") return false;
  return !settled || (!isBefore(entry, settled) && (entry.type !== "Progressing" || reason === "busy"));
}

function isBefore(entry: Entry, other: Entry): boolean {
  return entry.time !== undefined && other.time !== undefined && entry.time < other.time;
}

/** What a condition says where no summary vouches for the object. */
function alone(entry: Entry): Status | undefined {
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

/** A type that we do not know is mostly a goal, such as `Advertised`. It counts only where nothing at all is True. */
function unmet({ type, meaning, reason }: Entry): Status | undefined {
  const words = wordsOf(type);
  const goal = meaning === undefined && /(ed|able)$/.test(words) && !UNWANTED.test(words);
  return goal && meaningOf(reason) !== "good" && reason !== "AsExpected" ? "InProgress" : undefined;
}

/** What a condition says beside a summary that is True. Only clear and newer bad news overrules it. */
function despite(summary: Entry, entry: Entry): Status | undefined {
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
