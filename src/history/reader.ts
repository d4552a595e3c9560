// Reads records for the commands. They only list, so the right to list is all that they need.
import type { Scope } from "../inventory/group-informers.ts";
import type { Api } from "../kube/api.ts";
import { isNoNewer } from "../kube/cache/sequence.ts";
import { list, type ListOptions } from "../kube/list.ts";
import { keyOf, nameSelector } from "../kube/resource.ts";
import type { Sync } from "../stabilizing/sync.ts";
import { monotonicNow } from "../util/clock.ts";
import type { JsonObject } from "../util/json.ts";
import { sleep } from "../util/timers.ts";
import { isSameRollout, observationOf, precedesRollouts } from "./observation.ts";
import { recapOf, type Recap } from "./recap.ts";
import { EMPTY_HISTORY, isEnding, parseHistory, type History } from "./record.ts";
import { belongsTo, HISTORIES, historyFor, ownerOf, type Owner } from "./store.ts";

export interface OwnedHistory {
  readonly owner: Owner;
  readonly history: History;
}

/** A record may be 256 KiB. */
const PAGE_SIZE = 50;
/** More records than this are read with one list of all. */
const READS_BY_NAME = 8;
/** The record is written just after the condition, so one that is behind is read again for this long. */
const CATCH_UP_TIME = 1500;

function selectionOf({ namespace, name }: Scope): ListOptions {
  return { namespace, fieldSelector: name && nameSelector(name), pageSize: PAGE_SIZE };
}

export async function listHistories(api: Api, scope: Scope): Promise<OwnedHistory[]> {
  const parse = (object: JsonObject): OwnedHistory => ({ owner: ownerOf(object), history: parseHistory(object) });
  return (await list(api, HISTORIES, selectionOf(scope), parse)).items;
}

/**
 * The recaps of the syncs that have a record, by uid. A sync that is Succeeded is its own last good commit, so its
 * record is read only if `detailed` asks for its changes. That keeps the status of a healthy fleet cheap.
 */
export async function readRecaps(
  api: Api,
  scope: Scope,
  syncs: readonly Sync[],
  detailed: boolean,
  signal?: AbortSignal,
): Promise<Map<string, Recap>> {
  const byKey = new Map(syncs.map((sync) => [keyOf(sync), sync]));
  const recaps = new Map<string, Recap>();
  const wanted = new Set(syncs.filter(({ stabilizing }) => detailed || stabilizing?.reason !== "Succeeded"));
  const read = (options: ListOptions): Promise<unknown> => {
    const take = (object: JsonObject): undefined => {
      const owner = ownerOf(object);
      const sync = byKey.get(keyOf(owner));
      if (!sync || !belongsTo(owner, sync)) return;
      const whole = wanted.has(sync) && !options.metadataOnly;
      recaps.set(sync.uid, recapOf(whole ? historyFor(sync, object) : EMPTY_HISTORY, sync));
    };
    return list(api, HISTORIES, options, take, signal);
  };

  const readsAll = wanted.size === syncs.length || wanted.size > READS_BY_NAME;
  if (syncs.length > 0)
    await read(readsAll ? selectionOf(scope) : { ...selectionOf(scope), metadataOnly: true, pageSize: 500 });
  if (!readsAll)
    await Promise.all([...wanted].filter(({ uid }) => recaps.has(uid)).map((sync) => read(selectionOf(sync))));
  return recaps;
}

/** Whether the record has got as far as the sync's condition. A later flap within the rollout may still be missing. */
export function hasCaughtUp({ rollouts: [newest], observedResourceVersion }: History, sync: Sync): boolean {
  const published = observationOf(sync, []);
  if (isNoNewer(sync.resourceVersion, observedResourceVersion)) return true;
  if (!published || precedesRollouts(published)) return true;
  return newest !== undefined && isSameRollout(newest, published) && (!isEnding(published.reason) || !!newest.outcome);
}

/** One sync's record, or undefined if it has none. With `patient`, one that is behind the condition gets a moment. */
export async function readHistory(
  api: Api,
  sync: Sync,
  patient: boolean,
  signal: AbortSignal,
): Promise<History | undefined> {
  const giveUpAt = monotonicNow() + (patient ? CATCH_UP_TIME : 0);
  const parse = (object: JsonObject): History | undefined =>
    belongsTo(ownerOf(object), sync) ? historyFor(sync, object) : undefined;
  for (let pause = 25; ; pause *= 2) {
    const [history] = (await list(api, HISTORIES, selectionOf(sync), parse, signal)).items;
    if (!history || hasCaughtUp(history, sync) || monotonicNow() >= giveUpAt) return history;
    await sleep(pause, signal);
  }
}
