// Computes a call's next write from the group's current state. The caller may crash after any write, and others may
// read the group between writes, so they are ordered to keep it accurate at every step:
//
// 1. reset: for a new commit, every actuation becomes Pending while the annotation still names the old one.
// 2. spec: resources, labels and the commit change together. A change of resources bumps the generation.
// 3. status: the caller's actuations, and the observed generation, which tells readers that they match the spec.
import { isDeepStrictEqual } from "node:util";
import { GROUPS, SOURCE_COMMIT, STATUS_MODE } from "../../configsync/names.ts";
import { referenceKey, type ObjectReference } from "../../configsync/reference.ts";
import { apiVersionOf } from "../../kube/resource.ts";
import { asObject, asObjects, type JsonObject } from "../../util/json.ts";
import { entryFor, isPending, isWrittenByController, pendingEntry } from "./entries.ts";
import { annotationsFor, labelsFor, type MapChange } from "./metadata.ts";
import { referenceOf, type GroupName, type ObjectReport, type UpdateRequest } from "./update-request.ts";

/** The desired state of the group after a call. */
export interface Target {
  readonly members: readonly ObjectReference[];
  readonly sameMembers: boolean;
  readonly entries: readonly JsonObject[];
  readonly statusDisabled: boolean;
  readonly labels: MapChange;
  readonly annotations: MapChange;
  /** Set if the list is to be replaced, as is the next. */
  readonly subgroups?: readonly GroupName[];
  readonly ownerReferences?: readonly JsonObject[];
  /** Whether to leave the lock-step open. */
  readonly open?: boolean;
  /** Whether no actuation of an earlier commit is left to reset. */
  readonly entriesReady?: boolean;
}

/** A new object, or a merge patch that holds only what changes. */
export interface Write {
  readonly step: "create" | "reset" | "spec" | "status";
  readonly body: JsonObject;
}

/** Whether the CRD declares `status.observedGenerations`. Undefined while that is not known. */
export type Extended = boolean | undefined;

function byKey(list: unknown): Map<string, JsonObject> {
  return new Map(asObjects(list).map((entry) => [referenceKey(referenceOf(entry)), entry]));
}

export function targetOf(
  live: JsonObject | undefined,
  request: UpdateRequest,
  lastReported: ReadonlyMap<string, ObjectReport>,
): Target {
  const metadata = asObject(live?.metadata);
  const status = asObject(live?.status);
  const listed = byKey(asObject(live?.spec).resources);
  const keys = new Set([...(request.prune ? [] : listed.keys()), ...request.reports.keys()]);
  const sameMembers = keys.size === listed.size && [...keys].every((key) => listed.has(key));
  const order = [...(sameMembers ? listed : keys).keys()];
  const members = order.map((key) => request.reports.get(key)?.reference ?? referenceOf(asObject(listed.get(key))));

  const annotations = annotationsFor(metadata, request);
  const statusDisabled = annotations.result[STATUS_MODE] === "disabled";
  const stored = byKey(status.resourceStatuses);
  const hasController = isWrittenByController(status);
  const entries = (statusDisabled ? [] : members).map((reference) => {
    const key = referenceKey(reference);
    const report = request.reports.get(key);
    if (report) return entryFor(report, stored.get(key), { previous: lastReported.get(key), hasController });
    return stored.get(key) ?? pendingEntry(reference);
  });
  return { members, sameMembers, entries, statusDisabled, labels: labelsFor(metadata, request), annotations };
}

/** The next write to make. Undefined when the group already matches the target. */
export function nextWrite(
  live: JsonObject | undefined,
  named: GroupName,
  target: Target,
  extended: Extended,
): Write | undefined {
  if (!live) return create(named, target);
  const write = reset(live, target) ?? spec(target) ?? status(live, target, extended);
  if (!write) return undefined;
  // The resourceVersion makes the write fail if the group has changed since it was read.
  const metadata = { ...asObject(write.body.metadata), resourceVersion: asObject(live.metadata).resourceVersion };
  return { ...write, body: { ...write.body, metadata } };
}

function create({ namespace, name }: GroupName, target: Target): Write {
  const { labels, annotations, members, subgroups, ownerReferences } = target;
  const metadata = { namespace, name, labels: labels.result, annotations: annotations.result, ownerReferences };
  const spec = { resources: members, subgroups };
  return { step: "create", body: { apiVersion: apiVersionOf(GROUPS), kind: GROUPS.kind, metadata, spec } };
}

/**
 * Needed even when the spec write will bump the generation. Without it, after a crash, a later call that reports only
 * some objects would mark the generation observed while the rest still had the previous commit's actuations.
 */
function reset(live: JsonObject, target: Target): Write | undefined {
  const status = asObject(live.status);
  const stored = asObjects(status.resourceStatuses);
  const isReset = stored.every((entry) => isPending(entry, isWrittenByController(status)));
  // A sharded inventory has its entries for the new commit in place before it names that commit.
  if (target.entriesReady || !target.annotations.patch?.[SOURCE_COMMIT] || isReset) return undefined;
  return {
    step: "reset",
    body: { status: { resourceStatuses: target.statusDisabled ? null : stored.map(pendingEntry) } },
  };
}

function spec({ labels, annotations, members, sameMembers, subgroups, ownerReferences }: Target): Write | undefined {
  const changes = {
    ...(!sameMembers && { resources: members }),
    ...(subgroups && { subgroups: subgroups.length > 0 ? subgroups : null }),
  };
  const changesSpec = Object.keys(changes).length > 0;
  if (!changesSpec && !labels.patch && !annotations.patch && !ownerReferences) return undefined;
  const metadata = { labels: labels.patch, annotations: annotations.patch, ownerReferences };
  return { step: "spec", body: changesSpec ? { metadata, spec: changes } : { metadata } };
}

function status(live: JsonObject, target: Target, extended: Extended): Write | undefined {
  const { generation } = asObject(live.metadata);
  const { resourceStatuses, observedGeneration, observedGenerations } = asObject(live.status);
  const changes: JsonObject = {};
  if (!isDeepStrictEqual(byKey(resourceStatuses), byKey(target.entries))) {
    changes.resourceStatuses = target.entries.length > 0 ? target.entries : null;
  }
  const write = (): Write | undefined =>
    Object.keys(changes).length > 0 ? { step: "status", body: { status: changes } } : undefined;

  if (target.open) return write();
  if (extended === false) {
    // With status disabled a controller clears this field, and each call would only put it back.
    if (observedGeneration !== generation && !target.statusDisabled) changes.observedGeneration = generation;
  } else if (asObject(observedGenerations).reconciler !== generation) {
    // If it is unknown whether the CRD has the field, do not write to an up-to-date group just to find out.
    const upToDate = observedGeneration === generation || target.statusDisabled;
    if (extended || !upToDate || "resourceStatuses" in changes)
      changes.observedGenerations = { reconciler: generation };
  }
  return write();
}
