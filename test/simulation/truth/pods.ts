// How a Deployment's Pods truly stood at each moment, in the terms of the contract.
import type { Json } from "../cluster/kinds.ts";
import type { Store, Version } from "../cluster/store.ts";
import { serverNow } from "../virtual-time.ts";
import { replicaSetOf } from "../world/fates.ts";
import { ownerOf } from "../world/owners.ts";
import { hasProbe, stateOf, type PodState } from "../world/pod-status.ts";

/** How long a Pod with no probe must run to be up, and the longest that one must after a crash. */
const WITHOUT_PROBE = 10_000;
const AFTER_CRASH = 60_000;

/** A Pod from one change to the next. One that is unscheduled, terminating or gone is `absent`. */
export interface Moment extends PodState {
  readonly at: number;
  readonly standing: "absent" | "unready" | "stuck" | "up";
  /** When it took that standing. */
  readonly since: number;
  readonly crashedAt: number;
  readonly version: Version;
}

export type Life = readonly Moment[];

function lifeOf(versions: readonly Version[], failAfter: number): Life {
  const life: Moment[] = [];
  for (const [index, version] of versions.entries()) {
    const { at, object } = version;
    const state = stateOf(object);
    const add = (at: number, standing: Moment["standing"]) => {
      const last = life.at(-1);
      const crashedAt = state.crashes > (last?.crashes ?? 0) ? at : (last?.crashedAt ?? -Infinity);
      life.push({ ...state, at, standing, since: last?.standing === standing ? last.since : at, crashedAt, version });
    };
    if (!object.spec.nodeName || object.metadata.deletionTimestamp) {
      add(at, "absent");
      continue;
    }
    const loops =
      state.crashes >= 2 && !life.some(({ standing, crashes }) => standing === "up" && crashes === state.crashes);
    const trial = Math.max(
      hasProbe(object) ? 0 : WITHOUT_PROBE,
      state.crashes > 0 ? Math.min(failAfter, AFTER_CRASH) : 0,
    );
    const upAt = state.ready ? Math.max(at, state.startedAt! + trial) : Infinity;
    if (upAt > at) add(at, loops || state.lacks ? "stuck" : "unready");
    if (upAt <= (versions[index + 1]?.at ?? serverNow())) add(upAt, "up");
  }
  return life;
}

/** The Pods of a Deployment's present template, with those that are gone. */
export function livesOf(store: Store, deployment: Json, failAfter: number): Life[] {
  if (deployment?.kind !== "Deployment") return [];
  const owner = replicaSetOf(deployment);
  const own = store.histories("Pod").filter(([first]) => ownerOf(first!.object).name === owner);
  return own.map((versions) => lifeOf(versions, failAfter));
}

/** The Pods that were on a node at a time. */
export function podsAt(lives: readonly Life[], time: number): Moment[] {
  return lives
    .flatMap((life) => life.findLast(({ at }) => at <= time) ?? [])
    .filter(({ standing }) => standing !== "absent");
}

export const areStuck = (pods: readonly Moment[]) =>
  pods.length > 0 && pods.every(({ standing }) => standing === "stuck");

/** When a Pod was last up, as of a time. */
export function lastUp(lives: readonly Life[], time: number): number {
  const ends = lives.flatMap((life) =>
    life.flatMap(({ at, standing }, index) => (standing === "up" && at <= time ? (life[index + 1]?.at ?? time) : [])),
  );
  return Math.min(time, Math.max(...ends));
}
