import { conditionTypesOf, latestTime, managersOf, statusFieldsOf } from "../kube/managed-fields.ts";
import { identityOf, keyOf, type Identity, type NamespacedName } from "../kube/resource.ts";
import { asNumber, asObject, asObjects, asString, type JsonObject } from "../util/json.ts";
import { hasReconcilerObserved, isReconciler, isStockController } from "./group-writers.ts";
import * as names from "./names.ts";
import { referenceKey, type ObjectReference } from "./reference.ts";
import { digestOf, isShard, namesShardOf, parseManifest, SHARDS_ANNOTATION, type Manifest } from "./shards.ts";

/** One object of a group's spec, with what the group's status says about it. */
export interface InventoryEntry extends ObjectReference {
  /** `Apply`, `Delete`, or empty. */
  readonly strategy: string;
  /** `Pending`, `Succeeded`, `Skipped`, `Failed`, or empty. */
  readonly actuation: string;
  /** Its entry in `status.resourceStatuses`, as stored. */
  readonly resourceStatus: JsonObject | undefined;
}

/** The parts of a ResourceGroup that are cached. */
export interface Group extends Identity {
  readonly generation: number;
  readonly labels: Readonly<JsonObject>;
  /** Whether a Config Sync reconciler writes it. */
  readonly managed: boolean;
  readonly inventoryId: string;
  readonly sourceCommit: string;
  readonly statusDisabled: boolean;
  /** Whether the reconciler has written the status that goes with this spec. Always true for a group that has no reconciler. */
  readonly reconcilerObservedGeneration: boolean;
  /** The objects of the spec, each once. */
  readonly items: readonly InventoryEntry[];
  /** The entries of `status.resourceStatuses` that belong to no item. */
  readonly orphanedStatuses: readonly JsonObject[];
  /** Without its shards. */
  readonly subgroups: readonly NamespacedName[];
  /** Set for the named group of a sharded inventory. */
  readonly manifest?: Manifest;
  /** The subgroups that are its shards. */
  readonly shardNames: readonly string[];
  /** Set by `joinShards`: the named group as it is stored, and then its shards. `items` are then those of them all. */
  readonly parts?: readonly Group[];
  /** Set by `joinShards` if no client is at work, and yet the shards are not as it left them. */
  readonly shardProblem?: string;
  /** Whether it is labelled as a shard, and so is no inventory of its own. */
  readonly isShard: boolean;
  /** Set for a shard. */
  readonly digest?: string;
  /** The ResourceGroups among the items. They are judged by their status, like any other object. */
  readonly listedGroups: readonly NamespacedName[];
  /** The `group/kind` of the items, each once. */
  readonly kinds: readonly string[];
  /** Whether its annotation makes it Current for the groups that list it, whatever its status says. */
  readonly ignored: boolean;
  /** Set if all that it lists was dropped to save memory: how much that counted towards its namespace's limit. */
  readonly droppedSize?: number;
  /** The status as stored. */
  readonly status: Readonly<JsonObject>;
  /** When a reconciler last wrote the status, by `managedFields`. */
  readonly appliedAt: number | undefined;
  /** Whether the stock ResourceGroup controller has written it. */
  readonly stockControlled: boolean;
  /** The fields of the status that we own. */
  readonly ownedFields: readonly string[];
  readonly ownedConditions: readonly string[];
}

export function parseGroup(object: JsonObject): Group {
  const metadata = asObject(object.metadata);
  const [labels, annotations] = [asObject(metadata.labels), asObject(metadata.annotations)];
  const [spec, status] = [asObject(object.spec), asObject(object.status)];
  const generation = asNumber(metadata.generation) ?? 0;
  const managed = labels[names.MANAGED_BY] === names.MANAGED_BY_CONFIG_SYNC;
  const managers = managersOf(object);
  const identity = identityOf(object);
  const named = asObjects(spec.subgroups).map(referenceOf);
  const subgroups = [
    ...new Map(named.map(({ namespace, name }) => [keyOf({ namespace, name }), { namespace, name }])).values(),
  ];
  const manifest = parseManifest(annotations[SHARDS_ANNOTATION]);
  const namesShard = manifest ? namesShardOf(identity) : () => false;
  const { items, orphanedStatuses } = pairWithEntries(asObjects(spec.resources), asObjects(status.resourceStatuses));
  return {
    items,
    orphanedStatuses,
    listedGroups: items.filter(isGroup),
    kinds: kindsOf(items),
    ignored: annotations["config-sync-stabilizer/ignore"] === "true",
    generation,
    labels,
    managed,
    inventoryId: asString(labels[names.INVENTORY_ID]),
    sourceCommit: asString(annotations[names.SOURCE_COMMIT]),
    statusDisabled: annotations[names.STATUS_MODE] === "disabled",
    reconcilerObservedGeneration: !managed || hasReconcilerObserved(generation, spec, status),
    subgroups: subgroups.filter((subgroup) => !namesShard(subgroup)),
    manifest,
    shardNames: subgroups.filter(namesShard).map(({ name }) => name),
    isShard: isShard(object),
    digest: isShard(object) ? digestOf(items) : undefined,
    status,
    appliedAt: latestTime(managers.filter(isReconciler)),
    stockControlled: managers.some(isStockController),
    ownedFields: Object.keys(statusFieldsOf(managers, names.FIELD_MANAGER)).map((field) => field.slice(2)),
    ownedConditions: conditionTypesOf(managers, names.FIELD_MANAGER),
    ...identity,
  };
}

/** An object's commit as its entry in `status.resourceStatuses` gives it. */
export function sourceHashOf(commit: string): string {
  return commit.slice(0, 7);
}

export function isGroup({ group, kind }: ObjectReference): boolean {
  return kind === names.GROUPS.kind && group === names.GROUPS.group;
}

function kindsOf(items: readonly ObjectReference[]): string[] {
  const kinds = new Set<string>();
  let last: ObjectReference | undefined;
  for (const item of items) {
    // Objects of one kind are mostly listed together, which saves building a key.
    if (item.kind !== last?.kind || item.group !== last.group) kinds.add(`${item.group}/${item.kind}`);
    last = item;
  }
  return [...kinds];
}

function referenceOf(entry: JsonObject): ObjectReference {
  const { group, kind, namespace, name } = entry;
  return { group: asString(group), kind: asString(kind), namespace: asString(namespace), name: asString(name) };
}

function pairWithEntries(resources: JsonObject[], entries: JsonObject[]): Pick<Group, "items" | "orphanedStatuses"> {
  const items: { -readonly [Field in keyof InventoryEntry]: InventoryEntry[Field] }[] = [];
  const places = new Map<string, number>();
  for (const resource of resources) {
    const { group, kind, namespace, name } = referenceOf(resource);
    const item = { group, kind, namespace, name, strategy: "", actuation: "", resourceStatus: undefined };
    const key = referenceKey(item);
    if (!places.has(key)) places.set(key, items.push(item) - 1);
  }
  const orphanedStatuses = entries.filter((entry, index) => {
    // Entries are nearly always in the order of the spec, which saves building a key.
    const item = isEntryOf(items[index], entry)
      ? items[index]
      : items[places.get(referenceKey(referenceOf(entry))) ?? -1];
    if (!item || item.resourceStatus) return true;
    item.resourceStatus = entry;
    item.strategy = asString(entry.strategy);
    item.actuation = asString(entry.actuation);
    return false;
  });
  return { items, orphanedStatuses };
}

function isEntryOf(item: InventoryEntry | undefined, { group, kind, namespace, name }: JsonObject): boolean {
  return (
    item !== undefined &&
    item.name === name &&
    item.namespace === namespace &&
    item.kind === kind &&
    item.group === group
  );
}

/** A value that changes whenever what a group leads to does: its objects, its subgroups, or the groups that it lists. */
export function specVersionOf(group: Group | undefined): string {
  // Each call that changes a shard raises the generation of the named group too.
  return group ? [group.uid, group.generation, group.ignored, group.droppedSize, countOf(group)].join() : "";
}

/** How many objects a group lists, with those of its shards if it is joined with them. */
export function countOf(group: Group): number {
  return group.parts?.reduce((sum, { items }) => sum + items.length, 0) ?? group.items.length;
}

/** Whether two versions of a group agree on all that a reconciler writes: what is listed, and what was done to it. */
export function sameInventory(a: Group | undefined, b: Group | undefined): boolean {
  if (!a || !b || a === b) return a === b;
  const fields = [
    "uid",
    "generation",
    "managed",
    "sourceCommit",
    "statusDisabled",
    "reconcilerObservedGeneration",
    "droppedSize",
    "shardProblem",
  ] as const;
  return (
    fields.every((field) => a[field] === b[field]) &&
    // The reconciler's managedFields entry disappears when we take over its last field. That is not a new apply.
    (a.appliedAt === b.appliedAt || b.appliedAt === undefined) &&
    a.parts?.length === b.parts?.length &&
    (a.parts ?? [a]).every((part, i) => sameEntries(part, b.parts?.[i] ?? b))
  );
}

/** Whether two versions of a group that is stored as one object list the same objects, with the same actuations. */
export function sameEntries(a: Group, b: Group): boolean {
  if (a === b) return true;
  if (a.uid !== b.uid || a.items.length !== b.items.length) return false;
  if (a.digest !== undefined || b.digest !== undefined) return a.digest === b.digest;
  return (
    a.generation === b.generation &&
    a.items.every(
      ({ strategy, actuation }, i) => strategy === b.items[i]?.strategy && actuation === b.items[i].actuation,
    )
  );
}
