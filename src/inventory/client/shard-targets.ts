// What the named group and each shard are to look like, at a stage of `shard-plan.ts`.
import { isDeepStrictEqual } from "node:util";
import { GROUPS, MANAGED_BY, MANAGED_BY_CONFIG_SYNC, SOURCE_COMMIT, STATUS_MODE } from "../../configsync/names.ts";
import { formatManifest, SHARD_LABEL, SHARDS_ANNOTATION, stemOf } from "../../configsync/shards.ts";
import { apiVersionOf, identityOf } from "../../kube/resource.ts";
import { asArray, asObject, asObjects, type JsonObject } from "../../util/json.ts";
import { annotationsFor, change, labelsFor } from "./metadata.ts";
import type { Target } from "./plan.ts";
import type { Content, RootState, ShardPlan } from "./shard-plan.ts";
import type { GroupName, UpdateRequest } from "./update-request.ts";

type Live = JsonObject | undefined;

export function shardTarget(live: Live, content: Content, root: JsonObject, { statusDisabled }: ShardPlan): Target {
  const metadata = asObject(live?.metadata);
  const { name, uid } = identityOf(root);
  const owner = { apiVersion: apiVersionOf(GROUPS), kind: GROUPS.kind, name, uid, controller: true };
  const owners = asObjects(metadata.ownerReferences);
  // The named group may have been created again, or restored from a backup.
  const others = owners.filter((other) => other.kind !== owner.kind || other.name !== name);
  return {
    ...contentFields(live, content, statusDisabled),
    // A shard has no inventory id, since kpt looks an inventory up by that label and must find only one.
    labels: change(metadata, "labels", undefined, {
      [MANAGED_BY]: MANAGED_BY_CONFIG_SYNC,
      [SHARD_LABEL]: stemOf(name),
    }),
    annotations: change(metadata, "annotations", undefined, {
      [STATUS_MODE]: statusDisabled ? "disabled" : undefined,
      [SOURCE_COMMIT]: undefined,
    }),
    ownerReferences: owners.some((each) => each.uid === uid) ? undefined : [...others, owner],
  };
}

/** The named group before it has any shard. It names no commit yet. */
export function newRootTarget(live: Live, request: UpdateRequest): Target {
  const manifest = formatManifest({ digests: [], update: "newCommit" });
  return {
    ...contentFields(live, { members: [], entries: [] }, false),
    labels: labelsFor(asObject(live?.metadata), request),
    annotations: annotationsFor(asObject(live?.metadata), request, {
      [SOURCE_COMMIT]: undefined,
      [SHARDS_ANNOTATION]: manifest,
    }),
    // Without this list, a new and empty group would count as one whose reconciler has finished.
    subgroups: live ? undefined : [],
    open: true,
  };
}

/**
 * Gives the target that opens the lock-step of the group as it is now. Only a change of spec raises the generation, and
 * the shards may be the same as before, so they are listed in reverse until the commit.
 */
export function openingOf(root: JsonObject, state: RootState, plan: ShardPlan): (live: Live) => Target {
  const { namespace } = identityOf(root);
  const reversed = subgroupsOf(namespace, state.shards.toReversed(), plan);
  const subgroups = hasSubgroups(root, reversed) ? subgroupsOf(namespace, state.shards, plan) : reversed;
  return (live) => {
    const metadata = asObject(live?.metadata);
    return {
      ...contentFields(live, state.content, plan.statusDisabled),
      labels: change(metadata, "labels", undefined, {}),
      annotations: change(metadata, "annotations", undefined, manifestAnnotation(state)),
      subgroups: hasSubgroups(live, subgroups) ? undefined : subgroups,
      open: true,
    };
  };
}

/** The named group when the call has finished. */
export function commitTarget(live: Live, request: UpdateRequest, plan: ShardPlan): Target {
  const metadata = asObject(live?.metadata);
  const subgroups = subgroupsOf(request.namespace, plan.commit.shards, plan);
  return {
    ...contentFields(live, plan.commit.content, plan.statusDisabled),
    labels: labelsFor(metadata, request),
    annotations: annotationsFor(metadata, request, manifestAnnotation(plan.commit)),
    subgroups: hasSubgroups(live, subgroups) ? undefined : subgroups,
    entriesReady: true,
  };
}

function contentFields(
  live: Live,
  { members, entries }: Pick<Content, "members" | "entries">,
  statusDisabled: boolean,
): Pick<Target, "members" | "entries" | "sameMembers" | "statusDisabled"> {
  const sameMembers = isDeepStrictEqual(asArray(asObject(live?.spec).resources), members);
  return { members, entries, sameMembers, statusDisabled };
}

function manifestAnnotation({ manifest }: RootState): Record<string, string | undefined> {
  return { [SHARDS_ANNOTATION]: manifest && formatManifest(manifest) };
}

function subgroupsOf(namespace: string, shards: readonly string[], { subgroups }: ShardPlan): GroupName[] {
  return [...subgroups, ...shards.map((name) => ({ namespace, name }))];
}

function hasSubgroups(live: Live, subgroups: readonly GroupName[]): boolean {
  return isDeepStrictEqual(asArray(asObject(live?.spec).subgroups), subgroups);
}
