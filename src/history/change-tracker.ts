// Works out what each rollout of one sync changed, from what this process has seen of its inventory. It does no I/O.
import type { Group } from "../configsync/group.ts";
import { referenceKey, type ObjectReference } from "../configsync/reference.ts";
import type { Inventory } from "../inventory/inventory.ts";
import type { Member } from "../inventory/snapshot.ts";
import type { ChangeHistory, SpecChange } from "../inventory/status-watcher/change-history.ts";
import type { Images } from "../inventory/status-watcher/images.ts";
import type { SyncStatus } from "../stabilizing/status.ts";
import { hashOf } from "../util/hash.ts";
import { OBJECTS_KEPT, shortened } from "./changes.ts";
import { isSameRollout, type Observation, type RolloutId } from "./observation.ts";
import { isEnding, UNKNOWN_CHANGES, type ChangedObject, type Changes, type ImageChange } from "./record.ts";

/** The objects that one commit declares. */
interface Declared {
  readonly commit: string;
  /**
   * For the group and each of its shards, under `versionOf` it. They are kept as JSON, which takes a fraction of the
   * memory, and shows at once that nothing was added or pruned.
   */
  readonly parts: ReadonlyMap<string, string>;
  readonly seenAt: number;
}

interface Tracked extends RolloutId {
  readonly startedAt: number;
  /** The rollout before it, if this process saw one. */
  readonly previous?: Pick<Tracked, "startedAt" | "lastLook">;
  /** Whether it applies the previous rollout's commit again, so that tokens stay as they are. */
  readonly sameCommit: boolean;
  declared?: Declared;
  /** The time of its latest `Look`. */
  lastLook: number;
  /** Set once it has Succeeded. A later change is another writer's. */
  complete?: boolean;
}

/**
 * What we knew when a status was made. The write of its condition is locked to the sync's version, so once it has been
 * stored, nothing that we had seen by then can be the next commit's.
 */
export interface Look {
  readonly status: SyncStatus;
  readonly at: number;
  /** The sync's own group and its shards. Undefined if they may still be those of the rollout before. */
  readonly groups: readonly Group[] | undefined;
}

const MOST_IMAGES = 10;

/** `syncing` says that the reconciler is at work. Its first step in an apply is to set each actuation to Pending. */
export function lookAt(
  status: SyncStatus,
  inventory: Pick<Inventory, "group" | "members"> | undefined,
  syncing: boolean,
  at: number,
): Look {
  const { group, members = [] } = inventory ?? {};
  const { reason, counts, rollout } = status;
  const untouched = members.length > 0 && countUnsettled(status) + (counts?.unknown ?? 0) === members.length;
  const someFailed = counts !== undefined && counts.applyFailed + counts.skipped > 0;
  const applied = reason === "Blocked" ? someFailed : !syncing || isEnding(reason);
  const isOurs = counts !== undefined && reason !== "Pending" && !untouched && (rollout.awaitingActuation || applied);
  return { status, at, groups: isOurs ? (group?.parts ?? (group ? [group] : [])) : undefined };
}

/** The objects that have not been read, or that the rollout has yet to apply. */
function countUnsettled({ counts }: SyncStatus): number {
  return counts ? counts.pending + counts.loading + counts.watchFailing : Infinity;
}

export class ChangeTracker {
  #before: Declared | undefined;
  #rollout: Tracked | undefined;

  /** Call it for a sync that has applied nothing yet, so that its first commit adds all that it has. */
  startEmpty(now: number): void {
    this.#before = { commit: "", parts: new Map(), seenAt: now };
  }

  /** Takes the look behind a condition that has been stored, and gives what its rollout has changed so far. */
  observe({ status, groups, at }: Look, members: readonly Member[]): Pick<Observation, "changes" | "previous"> {
    const { commit, generation, startedAt, reapplying } = status.rollout;
    let [rollout, previous]: [Tracked | undefined, Observation["previous"]] = [this.#rollout, undefined];
    if (!rollout || !isSameRollout(rollout, status.rollout)) {
      if (rollout && !rollout.complete) {
        const changes = this.#changesOf(rollout, members, false);
        previous = { commit: rollout.commit, generation: rollout.generation, changes };
      }
      this.#before = rollout?.declared ?? this.#before;
      rollout = this.#rollout = {
        ...{ commit, generation, startedAt, lastLook: at },
        sameCommit: reapplying || commit === this.#before?.commit || commit === rollout?.commit,
        previous: rollout && { startedAt: rollout.startedAt, lastLook: rollout.lastLook },
      };
    }
    if (rollout.complete) return {};
    rollout.lastLook = at;
    // An empty inventory looks the same before an apply and after it.
    if (groups && (groups.some(({ items }) => items.length > 0) || status.reason === "Succeeded"))
      rollout.declared = { commit, parts: declaredIn(groups, rollout.declared ?? this.#before), seenAt: at };
    // A rollout that is Blocked is retried, and may then apply more.
    const settled = isEnding(status.reason) && status.reason !== "Blocked" && countUnsettled(status) === 0;
    const changes = this.#changesOf(rollout, members, settled);
    rollout.complete = status.reason === "Succeeded";
    if (rollout.complete) this.#before = undefined;
    return { changes, previous };
  }

  /** `settled` says that the rollout has applied every object, and that each has been read since. */
  #changesOf(rollout: Tracked, members: readonly Member[], settled: boolean): Changes {
    const before = this.#before;
    if (!before) return UNKNOWN_CHANGES;
    const { added, pruned } = rollout.declared ? differenceOf(before, rollout.declared) : NO_DIFFERENCE;
    const changed: ChangedObject[] = [];
    const addedWithImages = new Map<string, ChangedObject>();
    let unseen = !rollout.declared;
    for (const member of members) {
      const { item, ownStatus: own } = member;
      if (!isOwn(member) || item.strategy === "Delete") continue;
      unseen ||= !own || (!own.history && own.result.status === "Unknown");
      if (!own?.history || own.ignoresMutation) continue;
      const { history, token } = own;
      const byToken = token !== "" && !rollout.sameCommit;
      const applied = byToken && token === rollout.commit;
      if (added.size > 0 && added.has(referenceKey(item))) {
        if (applied || settled) addedWithImages.set(referenceKey(item), changedObject(item, history));
        continue;
      }
      const change = byToken ? changeByToken(rollout, history) : changeByTime(rollout, history);
      if (change && change !== "unknown") changed.push(changedObject(item, change));
      else if (history.images)
        unseen ||= change === "unknown" || history.firstSeenAt > before.seenAt || !(applied || settled);
    }
    const changes = {
      changed,
      added: [...added].map(([key, object]) => addedWithImages.get(key) ?? object),
      pruned,
      unknown: [...(unseen ? ["changed"] : []), ...(rollout.declared ? [] : ["added", "pruned"])],
      comparedWith: (rollout.declared && before.commit) || undefined,
    };
    return shortened(changes, OBJECTS_KEPT);
  }
}

/** A rollback brings a commit's token back, so a change from before the previous rollout is not this one's. */
function changeByToken({ commit, previous }: Tracked, history: ChangeHistory): SpecChange | undefined {
  const change = history.lastChangeWithToken;
  return change?.token === commit && change.seenAt >= (previous?.startedAt ?? 0) ? change : undefined;
}

/** With no token to go by, a change that was seen between two rollouts may belong to either, or to an autoscaler. */
function changeByTime(rollout: Tracked, { lastChange: change }: ChangeHistory): SpecChange | "unknown" | undefined {
  if (!change || change.seenAt <= (rollout.previous?.lastLook ?? 0)) return undefined;
  return change.seenAt >= rollout.startedAt && change.seenAt <= rollout.lastLook ? change : "unknown";
}

/** A subgroup's objects come from the commits of another sync. */
function isOwn({ branch }: Member): boolean {
  return branch === undefined;
}

/** A value that changes whenever the objects that a group declares do. */
function versionOf({ uid, generation, items }: Group): string {
  let pruning = "";
  items.forEach(({ strategy }, index) => strategy === "Delete" && (pruning += ` ${index}`));
  return `${uid} ${generation} ${items.length} ${hashOf(pruning)}`;
}

function declaredIn(groups: readonly Group[], known: Declared | undefined): Declared["parts"] {
  const jsonOf = ({ items }: Group): string => {
    const kept = items.filter(({ strategy }) => strategy !== "Delete");
    return JSON.stringify(kept.map(({ group, kind, namespace, name }) => [group, kind, namespace, name]));
  };
  return new Map(
    groups.map((group) => {
      const version = versionOf(group);
      return [version, known?.parts.get(version) ?? jsonOf(group)];
    }),
  );
}

type Row = [group: string, kind: string, namespace: string, name: string];

interface Difference {
  /** By `referenceKey`. */
  readonly added: ReadonlyMap<string, ObjectReference>;
  readonly pruned: readonly ObjectReference[];
}

const NO_DIFFERENCE: Difference = { added: new Map(), pruned: [] };

function differenceOf(before: Declared, after: Declared): Difference {
  const added = objectsOf(after, before);
  const pruned = [...objectsOf(before, after)].flatMap(([key, object]) => (added.delete(key) ? [] : [object]));
  return { added, pruned };
}

/** The objects of those parts that `other` does not have just so. */
function objectsOf({ parts }: Declared, other: Declared): Map<string, ObjectReference> {
  const shared = new Set(other.parts.values());
  const rows = [...parts.values()].flatMap((json) => (shared.has(json) ? [] : (JSON.parse(json) as Row[])));
  const references = rows.map(([group, kind, namespace, name]) => ({ group, kind, namespace, name }));
  return new Map(references.map((reference) => [referenceKey(reference), reference]));
}

function changedObject(
  { group, kind, namespace, name }: ObjectReference,
  { imagesBefore, images }: Pick<SpecChange, "imagesBefore" | "images">,
): ChangedObject {
  const changes = imageChanges(imagesBefore ?? [], images ?? []);
  return { group, kind, namespace, name, images: changes.length > 0 ? changes.slice(0, MOST_IMAGES) : undefined };
}

function imageChanges(before: Images, after: Images): ImageChange[] {
  const [old, present] = [new Map(before), new Map(after)];
  return [...new Set([...present.keys(), ...old.keys()])]
    .map((container) => ({ container, before: old.get(container), after: present.get(container) }))
    .filter((image) => image.before !== image.after);
}
