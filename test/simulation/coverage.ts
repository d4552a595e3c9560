// A run in which nothing happens breaks no promise, so a run must also show that its histories got somewhere.
import type { Version } from "./cluster/store.ts";
import { healthOf } from "./world/catalog.ts";
import { hasProbe, stateOf } from "./world/pod-status.ts";

/** The least share of histories, in percent, that must reach each thing. Most are half of what is usual. */
const FLOORS = {
  "entered Succeeded": 25,
  "entered Failed": 15,
  "entered Blocked": 20,
  "entered TimedOut": 6,
  "entered Pending": 45,
  "entered InProgress": 40,
  "entered Unobservable": 0.3,
  "left Succeeded in a rollout": 1.5,
  "reworded the message": 25,
  "reworded it while Syncing": 8,
  "a stale failure under a new generation": 6,
  "a crash loop": 8,
  "a Pod that was ready for a moment": 2,
  "an absent image": 1.5,
  "a rate-limited pull": 1.5,
  "a missing ConfigMap that came": 3,
  "an unschedulable Pod": 2.5,
  "an early Failed": 5,
  "an early Failed was due": 5,
  "a clock that was held": 2,
  "a Pod that had to stay up": 1,
  "an inherited failure was mended": 4,
  "an inherited failure stayed": 6,
  "an unknown kind": 7,
  "Blocked by an unknown kind": 3,
  "Succeeded in a fight": 2,
  "wrote the group": 35,
  "a prune": 6,
  "a retry": 20,
  "a skipped dependant": 4,
  "a new spec for a commit": 6,
  "a write that the reconciler lost": 7,
  "a conflict": 40,
  "a lost reply": 2,
  "a patch that came late": 2,
  "an event 1 s late": 22,
  "a read that was overtaken": 18,
  "an expired watch": 4,
  "an outage": 5,
  "a restart during an apply": 3,
  "a start with a wrong clock": 15,
  "a step of the clock": 6,
  "a check at rest": 90,
  "a re-sync at rest": 20,
};

/** The same, for the histories that have shards. */
const SHARDED_FLOORS = {
  "entered Succeeded": 20,
  "entered Failed": 12,
  "entered Blocked": 10,
  sharded: 45,
  "merged back": 8,
  "a new shard": 1,
  "wrote a shard": 30,
  "a crash of the client": 8,
  "a crash with the lock-step open": 18,
  "an early Failed": 1,
  "an event 1 s late": 22,
  "a read that was overtaken": 18,
  "a check at rest": 90,
};

const floorsOf = (sharded = false) => (sharded ? SHARDED_FLOORS : FLOORS);

/** The windows of docs/condition.md. An excuse that is often needed could hide a fault, so each has a greatest share. */
const CEILINGS = {
  "excused: the old spec's ending": 2,
  "excused: a new spec's apply went unseen": 1,
};

export type Milestone = keyof typeof FLOORS | keyof typeof SHARDED_FLOORS | keyof typeof CEILINGS;

/** What a workload's or a Pod's new version shows to have happened. */
export function sightingIn({ ref, object }: Version, previous: Version | undefined): Milestone | undefined {
  const before = previous?.object;
  if (ref.kind === "Deployment" && healthOf(object) === "Failed" && before.spec.edition === object.spec.edition) {
    const stale = before.status.model.phase === "Failed" && healthOf(before) === "InProgress";
    return stale ? "a stale failure under a new generation" : undefined;
  }
  if (ref.kind !== "Pod" || !object.status) return undefined;
  if (!object.spec.nodeName) return "an unschedulable Pod";
  const [was, is] = [stateOf(before), stateOf(object)];
  if (is.crashes >= 2) return was.ready && !hasProbe(object) ? "a Pod that was ready for a moment" : "a crash loop";
  if (was.lacks === "settings" && is.running) return "a missing ConfigMap that came";
  if (object.status.containerStatuses?.[0].state.waiting?.reason !== "ErrImagePull") return undefined;
  return is.lacks ? "an absent image" : "a rate-limited pull";
}

/** How many histories were played, and how many of them reached each thing. */
export interface Coverage {
  histories: number;
  readonly reached: Record<string, number>;
}

const shareOf = ({ reached, histories }: Coverage, what: string) => (100 * (reached[what] ?? 0)) / histories;

/** What too few histories reached, or too many. */
export function shortfalls(survey: Coverage, sharded?: boolean): string[] {
  const say = (what: string, bound: string) => `${what}: ${shareOf(survey, what).toFixed(1)}% of histories, ${bound}`;
  const rare = Object.entries(floorsOf(sharded)).filter(([what, floor]) => !(shareOf(survey, what) >= floor));
  const common = Object.entries(CEILINGS).filter(([what, ceiling]) => shareOf(survey, what) > ceiling);
  return [
    ...rare.map(([what, floor]) => say(what, `and at least ${floor}% must`)),
    ...common.map(([what, ceiling]) => say(what, `and at most ${ceiling}% may`)),
  ];
}

export function coverageTable(survey: Coverage, sharded?: boolean): string {
  const row = (what: string) =>
    `${String(survey.reached[what] ?? 0).padStart(8)} ${shareOf(survey, what).toFixed(1).padStart(5)}%  ${what}`;
  return Object.keys({ ...floorsOf(sharded), ...CEILINGS })
    .map(row)
    .join("\n");
}
