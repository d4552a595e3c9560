// How the two reconcilers write a sync's status and a group.
import { conditionOf, GROUP, same, SYNC, timestamp, type Json } from "../cluster/kinds.ts";
import type { Store } from "../cluster/store.ts";
import { skews } from "../virtual-time.ts";
import { INVENTORY_ID, REFS, SOURCE_COMMIT, type Name } from "./catalog.ts";

export interface Entry {
  readonly name: Name;
  readonly strategy: "Apply" | "Delete";
  actuation: "Pending" | "Succeeded" | "Failed" | "Skipped";
  reconcile: "Pending" | "Succeeded" | "Failed" | "Skipped" | "Timeout";
}

export interface Report {
  readonly stage: "source" | "rendering" | "sync";
  readonly commit: string;
  readonly syncing: boolean;
  readonly errors: readonly { code: string; errorMessage: string }[];
}

export interface Dialect {
  readonly tokens: boolean;
  /** Whether it reads the sync, writes it a moment later, and gives up on a conflict. */
  readonly losesConflicts: boolean;
  report(store: Store, report: Report): void;
  /** Any other change to the sync's status. The default `manager` is the reconciler. */
  update(store: Store, change: (status: Json) => Json, manager?: string): void;
  /** Writes the group, pausing between requests. */
  inventory(store: Store, commit: string, entries: readonly Entry[]): Generator<void>;
}

const labels = {
  "app.kubernetes.io/managed-by": "configmanagement.gke.io",
  "cli-utils.sigs.k8s.io/inventory-id": INVENTORY_ID,
};

/** The conditions, with one replaced in its place or added. */
export function withCondition(conditions: Json[] = [], condition: Json): Json[] {
  const old = conditions.find(({ type }) => type === condition.type);
  const time = timestamp(condition.type === "Syncing" ? skews.reconciler : skews.reconcilerManager);
  const lastTransitionTime = old?.status === condition.status ? old.lastTransitionTime : time;
  const entry = { ...condition, lastUpdateTime: time, lastTransitionTime };
  return old ? conditions.map((other) => (other === old ? entry : other)) : [...conditions, entry];
}

const summaryOf = (errors: Report["errors"]) => (errors.length > 0 ? { totalCount: errors.length } : {});

function withReport(status: Json, { stage, commit, syncing, errors }: Report): Json {
  const failed = errors.length > 0;
  const section = {
    commit: commit || undefined,
    lastUpdate: timestamp(skews.reconciler),
    errorSummary: summaryOf(errors),
  };
  const synced = stage === "sync" && !syncing && !failed && !status.source?.errors;
  const lastSyncedCommit = synced ? commit : status.lastSyncedCommit;
  return { ...status, lastSyncedCommit, [stage]: { ...section, errors: failed ? errors : undefined } };
}

function specOf(entries: readonly Entry[]): Json {
  return entries.length > 0 ? { resources: entries.map(({ name }) => REFS[name]).sort(byName) } : {};
}

const byName = (a: Json, b: Json) => (a.name < b.name ? -1 : 1);
const orNothing = (list: Json[]) => (list.length > 0 ? list : undefined);

const REASONS = { source: "Source", rendering: "Rendering", sync: "Sync" };

export const STOCK: Dialect = {
  tokens: true,
  losesConflicts: true,

  report(store, report) {
    this.update(store, (before) => {
      const status = withReport(before, report);
      const { commit } = status[report.stage];
      const errorSummary = summaryOf([...report.errors, ...((report.stage === "sync" && status.source.errors) || [])]);
      const syncing = { type: "Syncing", status: report.syncing ? "True" : "False", reason: REASONS[report.stage] };
      return { ...status, conditions: withCondition(status.conditions, { ...syncing, commit, errorSummary }) };
    });
  },

  /** Stock's types have no field for a condition's generation. */
  update(store, change, manager = "configsync.gke.io") {
    const status = change(store.get(SYNC).status ?? {});
    const conditions = status.conditions?.map(({ observedGeneration, ...condition }: Json) => condition);
    store.setStatus(SYNC, { ...status, conditions }, manager);
  },

  *inventory(store, _, entries) {
    yield* writeSpec(store, entries);
    writeStatus(store, entries, store.get(GROUP).metadata.generation);
  },
};

/** Up to Config Sync 1.20, the status has the generation from before the update of the spec, or none if it is empty. */
export const OLDER_STOCK: Dialect = {
  ...STOCK,

  *inventory(store, _, entries) {
    const before = store.get(GROUP);
    yield* writeSpec(store, entries);
    const observedGeneration =
      entries.length > 0 ? (before?.metadata.generation ?? 0) : before?.status?.observedGeneration;
    writeStatus(store, entries.toSorted(byName), observedGeneration);
  },
};

function* writeSpec(store: Store, entries: readonly Entry[]): Generator<void> {
  if (same(store.get(GROUP)?.spec, specOf(entries))) return;
  store.put(GROUP, { metadata: { labels }, spec: specOf(entries) }, "reconciler");
  yield;
}

function writeStatus(store: Store, entries: readonly Entry[], observedGeneration: number | undefined) {
  const resourceStatuses = orNothing(entries.map((entry) => ({ ...REFS[entry.name], ...entry, status: "Unknown" })));
  const { conditions } = store.get(GROUP).status ?? {};
  store.setStatus(GROUP, { conditions, observedGeneration, resourceStatuses }, "reconciler");
}

const CLIENT = "configsync.gke.io/inventory-client";

/** A reconciler built on the inventory client. It sets no tokens, and publishes no Syncing. */
export const TOKENLESS: Dialect = {
  tokens: false,
  losesConflicts: false,

  report(store, report) {
    if (report.stage === "sync" && report.syncing) return;
    this.update(store, (status) => withReport(status, report));
  },

  update(store, change, manager = "own-reconciler") {
    store.setStatus(SYNC, change(store.get(SYNC).status ?? {}), manager);
  },

  *inventory(store, commit, entries) {
    const group = store.get(GROUP);
    const isNew = group?.metadata.annotations[SOURCE_COMMIT] !== commit;
    if (isNew && group?.status?.resourceStatuses) {
      const pending = { actuation: "Pending", reconcile: "Pending", status: "Unknown" };
      const resourceStatuses = group.status.resourceStatuses.map((entry: Json) => ({ ...entry, ...pending }));
      store.setStatus(GROUP, { ...group.status, resourceStatuses }, CLIENT);
      yield;
    }
    if (isNew || !same(group.spec, specOf(entries))) {
      const metadata = { labels, annotations: { [SOURCE_COMMIT]: commit } };
      store.put(GROUP, { metadata, spec: specOf(entries) }, CLIENT);
      yield;
    }
    const { metadata, status = {} } = store.get(GROUP);
    const resourceStatuses = entries.map((entry) => {
      const stored = status.resourceStatuses?.find(({ name }: Json) => name === entry.name);
      const unchanged = stored?.strategy === entry.strategy && stored.actuation === entry.actuation;
      return unchanged ? stored : { ...REFS[entry.name], ...entry, status: "Unknown" };
    });
    const handshake = store.extended
      ? { observedGenerations: { ...status.observedGenerations, reconciler: metadata.generation } }
      : { observedGeneration: metadata.generation };
    store.setStatus(GROUP, { ...status, ...handshake, resourceStatuses: orNothing(resourceStatuses) }, CLIENT);
  },
};

export const isTrue = (object: Json, type: string) => conditionOf(object, type)?.status === "True";
