// Recovers the conditions that a controller published and did not live to record. The API server keeps every version
// of a sync for a few minutes, and a watch from an earlier version gives them all.
import { SYNCS } from "../configsync/names.ts";
import type { ObjectReference } from "../configsync/reference.ts";
import { commitOf } from "../configsync/sync.ts";
import type { Api } from "../kube/api.ts";
import { isNoNewer } from "../kube/cache/sequence.ts";
import { errorFromStatus, hasCode } from "../kube/errors.ts";
import { nameSelector, pathOf } from "../kube/resource.ts";
import { isSameCondition } from "../stabilizing/condition.ts";
import { parseSync, type Sync } from "../stabilizing/sync.ts";
import { asObject } from "../util/json.ts";
import { STOPPED } from "../util/timers.ts";
import { observationOf, type Observation } from "./observation.ts";
import type { Owner } from "./store.ts";

const TIMEOUT_SECONDS = 10;
const MOST_CONDITIONS = 1000;

export interface ReplayRange {
  readonly after: string;
  /** A version that the sync has had. */
  readonly upTo: string;
}

/** The conditions that controllers wrote in the range, oldest first. Undefined if the server no longer has them. */
export async function replay(
  api: Api,
  { kind, namespace, name, uid }: Owner,
  { after, upTo }: ReplayRange,
  objects: readonly ObjectReference[],
  signal: AbortSignal,
): Promise<Observation[] | undefined> {
  const done = new AbortController();
  const observations: Observation[] = [];
  let last: Sync | undefined;
  /** The commits that the sync has been at since the last condition. */
  let commits = new Set<string>();
  let complete = false;

  const take = (sync: Sync): void => {
    commits.add(commitOf(sync));
    const changed = sync.conditionIsManaged && !isSameCondition(last?.stabilizing, sync.stabilizing);
    const observation = changed ? observationOf(sync, objects) : undefined;
    if (!observation) return;
    // A commit that came and went with no condition shows that no controller was running.
    const missed = [...commits].some((commit) => commit !== observation.commit && commit !== last?.stabilizing?.commit);
    observations.push({ ...observation, first: true, unwatchedUntil: missed && last ? observation.time : undefined });
    [last, commits] = [sync, new Set()];
  };
  const line = (text: string): void => {
    if (done.signal.aborted) return;
    const { type, object } = asObject(JSON.parse(text));
    if (type === "ERROR") throw errorFromStatus(asObject(object));
    const sync = parseSync(kind, asObject(object));
    if (sync.uid === uid && isNoNewer(sync.resourceVersion, upTo)) take(sync);
    complete = isNoNewer(upTo, sync.resourceVersion);
    if (complete || observations.length >= MOST_CONDITIONS) done.abort(STOPPED);
  };

  const request = {
    path: pathOf(SYNCS[kind], namespace),
    query: {
      watch: "true",
      resourceVersion: after,
      fieldSelector: nameSelector(name),
      timeoutSeconds: String(TIMEOUT_SECONDS),
    },
    timeout: 2 * TIMEOUT_SECONDS * 1000,
    signal: AbortSignal.any([signal, done.signal]),
  };
  await api.stream(request, { opened: () => {}, line }).catch((error: unknown) => {
    if (!done.signal.aborted && !hasCode(error, 400, 403, 404, 410, 422)) throw error;
  });
  return complete ? observations : undefined;
}
