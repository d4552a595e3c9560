// A report from what the controller has published on a sync and its group. It needs no object to be read.
import { errorsAt } from "../../configsync/errors.ts";
import type { InventoryEntry } from "../../configsync/group.ts";
import { describeReference, referenceKey } from "../../configsync/reference.ts";
import { conditionOf, isObserved, isSyncing, lastSyncedCommitOf, stageOf, STAGES } from "../../configsync/sync.ts";
import type { Stabilizing } from "../../stabilizing/condition.ts";
import {
  formatDependent,
  NO_POD_UP,
  parseAssumedKinds,
  parseCrash,
  parseDependent,
  parseSummary,
} from "../../stabilizing/message.ts";
import type { Sync } from "../../stabilizing/sync.ts";
import { asObjects, asString } from "../../util/json.ts";
import { presentCommit, type ObjectRow, type SyncReport, type SyncWithGroup } from "./sync-report.ts";

/** How long a published condition may stay behind its sync before the status is computed from the objects instead. */
export const STALE_AFTER = 30_000;

/** Whether a condition is about the sync's present commit and generation. */
function isCurrent(condition: Stabilizing, sync: Sync, commit: string): boolean {
  if (condition.commit !== commit) return false;
  // The sync has come back to this commit from another, which the controller missed.
  const returning = isSyncing(sync) && (lastSyncedCommitOf(sync) ?? commit) !== commit;
  // A fight keeps lastSyncedCommit at the commit before, through every retry.
  const noted = (): boolean => errorsAt(sync, commit).some(({ stage, type }) => stage === "sync" && type === "note");
  if (returning && !noted() && condition.reason === "Succeeded") return false;
  if (condition.generation !== undefined) return condition.generation === sync.generation;
  if (!isObserved(sync)) return false;
  return sync.generation <= 1 || (condition.lastUpdateTime ?? 0) >= (sync.specChangedAt ?? 0);
}

/** A time by which the condition had fallen behind, going by the sync's own timestamps. */
export function behindSince(sync: Sync, commit: string): number {
  if (sync.stabilizing?.commit === commit) return sync.specChangedAt ?? Infinity;
  const reports = [...STAGES.map((stage) => stageOf(sync, stage)), conditionOf(sync, "Syncing")];
  return Math.min(...reports.map((report) => (report?.commit === commit ? report.updatedAt : undefined) ?? Infinity));
}

/** Whether a published report is missing, or has been behind for so long that the objects must be read instead. */
export function needsLiveStatus({ sync, verdict, current, commit }: SyncReport, now: number): boolean {
  return !sync || !verdict || (!current && behindSince(sync, commit) + STALE_AFTER <= now);
}

/** Whether a report that was made without the sync's group needs it. Only the group may tell the sync's commit. */
export function needsGroup(report: SyncReport, now: number): boolean {
  return needsLiveStatus(report, now) || (!report.commit && Boolean(report.verdict?.commit));
}

/** `unhealthyBefore` has the keys of the objects that were seen to be unhealthy under the previous commit. */
export function publishedReport(subject: SyncWithGroup, unhealthyBefore: ReadonlySet<string> = new Set()): SyncReport {
  const commit = presentCommit(subject);
  const verdict = subject.sync?.stabilizing;
  const current = subject.sync !== undefined && verdict !== undefined && isCurrent(verdict, subject.sync, commit);
  const items = subject.group?.items ?? [];
  const headline = (): string => parseSummary(verdict?.summary ?? "", items).headline;
  return {
    ...subject,
    commit,
    origin: "published",
    verdict,
    current,
    stale: current ? undefined : verdict,
    headline,
    assumedKinds: () => (current ? parseAssumedKinds(headline()) : undefined),
    objects: () => rowsOf(items, current ? verdict : undefined, unhealthyBefore),
  };
}

function rowsOf(
  items: readonly InventoryEntry[],
  verdict: Stabilizing | undefined,
  unhealthyBefore: ReadonlySet<string>,
): ObjectRow[] {
  const { causes, readiness } = parseSummary(verdict?.summary ?? "", items);
  const named = [...causes.keys()];
  const namesAll = verdict?.reason === "Succeeded" || (readiness && readiness.total - readiness.ready <= named.length);
  // The trailer identifies an object that was in progress before this rollout only by a hash, so it must be the only one.
  const lone = items.filter(({ resourceStatus }) => resourceStatus?.status === "InProgress").length === 1;
  const inProgressBeforeRollout = lone && verdict?.trailer.specSince !== undefined;
  return items.map((item) => {
    const { group, kind, namespace, name, strategy, actuation, resourceStatus = {} } = item;
    const status = asString(resourceStatus.status) || "Unknown";
    const reference = describeReference(item);
    const remarks = asObjects(resourceStatus.conditions).flatMap(({ message }) => asString(message) || []);
    const message = causes.get(reference) ?? remarks.join("; ");
    // A group's status can lag, so it is used only if the condition does not name everything that is in the way.
    const ownRank = namesAll ? undefined : rankOf(item, status);
    const rank = causes.has(reference) ? named.indexOf(reference) - named.length : ownRank;
    const dependent = parseDependent(message);
    const failed = status === "Failed" || message.startsWith(NO_POD_UP);
    return {
      ...{ group, kind, namespace, name, status, strategy, actuation, rank },
      reconcile: asString(resourceStatus.reconcile),
      sourceHash: asString(resourceStatus.sourceHash),
      message,
      basis: dependent && "owned",
      children: dependent
        ? [
            {
              ...dependent,
              status: failed ? "Failed" : "InProgress",
              message: message.replace(formatDependent(dependent), ""),
            },
          ]
        : [],
      crashed: parseCrash(message, item),
      unhealthyBefore:
        rank !== undefined &&
        (unhealthyBefore.has(referenceKey(item)) || (inProgressBeforeRollout && status === "InProgress")),
    };
  });
}

function rankOf({ strategy, actuation, resourceStatus }: InventoryEntry, status: string): number | undefined {
  if (actuation === "Failed") return 0;
  if (actuation === "Pending") return undefined;
  if (strategy === "Delete") return actuation === "Skipped" || ["NotFound", "Unknown"].includes(status) ? undefined : 3;
  if (status === "Current") return undefined;
  if (actuation === "Skipped") return 1;
  if (status === "Unknown") return asObjects(resourceStatus?.conditions).length > 0 ? 4 : undefined;
  return status === "InProgress" ? 3 : 2;
}
