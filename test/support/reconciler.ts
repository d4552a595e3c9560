// A model of Config Sync's stock reconciler and reconciler-manager: the same writes, in the same order, one step at a time.
import { ApiError, type Api, type KubeObject, type Ref } from "./api.ts";
import { ConditionRecorder } from "./conditions.ts";
import * as build from "./objects.ts";
import { isWorkload, setHealth } from "./workloads.ts";

const SYNC_MANAGER = "configsync.gke.io";
const GROUP_MANAGER = "reconciler";
const GIT_STATUS = { repo: "https://git.example/fleet", branch: "main", dir: ".", revision: "HEAD" };

/** What a stage's section says about the source. */
function sourceStatusOf({ sourceType, oci, helm }: any) {
  if (sourceType === "oci") return { ociStatus: { image: oci.image, dir: "." } };
  if (sourceType !== "helm") return { gitStatus: GIT_STATUS };
  return { helmStatus: { repo: helm.repo, chart: helm.chart, version: helm.version ?? "latest" } };
}

export interface SyncError {
  code: string;
  errorMessage: string;
}

export interface ReconcilerOptions {
  /** Default: RootSync in config-management-system, and RepoSync anywhere else. */
  kind?: "RootSync" | "RepoSync";
  namespace?: string;
  name?: string;
  /** Merged into the sync, and into the group. */
  sync?: object;
  group?: object;
  /** The version of Config Sync to write like. `1.20` stands for the earlier ones too. Default `1.24`. */
  version?: "1.20" | "1.24";
}

/** Overrides of inventory entries, by object name: `{ web: { actuation: "Skipped" } }`. */
export type Outcomes = Record<string, { actuation?: string; reconcile?: string }>;

export interface CommitOptions {
  /** Whether the workloads come up before the reconciler finishes. Default true; otherwise they are left rolling out. */
  ready?: boolean;
}

const keyOf = (ref: Ref) => Object.values(build.inventoryRef(ref)).join("/");
const summary = ({ length }: SyncError[]) => (length ? { totalCount: length, errorCountAfterTruncation: length } : {});

export class Reconciler {
  readonly api: Api;
  readonly sync: KubeObject;
  readonly group: KubeObject;
  readonly inventoryId: string;
  /** The commit under way. */
  current = "";
  readonly #version: ReconcilerOptions["version"];
  #declared: KubeObject[] = [];
  #pruned: KubeObject[] = [];
  #rejected = new Map<string, SyncError>();

  constructor(api: Api, options: ReconcilerOptions = {}) {
    const { namespace = build.ROOT_NAMESPACE } = options;
    const { kind = namespace === build.ROOT_NAMESPACE ? "RootSync" : "RepoSync" } = options;
    const { name = kind === "RootSync" ? "root-sync" : "repo-sync" } = options;
    this.api = api;
    this.#version = options.version;
    this.inventoryId = `${namespace}_${name}`;
    this.sync = build.sync(kind, namespace, name, options.sync);
    const labels = {
      ...build.MANAGED_BY,
      [build.INVENTORY_ID]: this.inventoryId,
      "configsync.gke.io/sync-kind": kind,
      "configsync.gke.io/sync-name": name,
      "configsync.gke.io/sync-namespace": namespace,
    };
    const annotations = { "configmanagement.gke.io/managed": "enabled", "configsync.gke.io/status": "enabled" };
    this.group = build.resourceGroup(
      namespace,
      name,
      [],
      build.merge({ metadata: { labels, annotations } }, options.group),
    );
  }

  /** Creates the sync, and has reconciler-manager observe it. */
  static async create(api: Api, options?: ReconcilerOptions): Promise<Reconciler> {
    const reconciler = new Reconciler(api, options);
    await api.create(reconciler.sync);
    await reconciler.observeSpec();
    return reconciler;
  }

  record(): Promise<ConditionRecorder> {
    return ConditionRecorder.start(this.api, this.sync);
  }

  /** A whole commit, or a re-sync or retry of the same one. An object that the server rejects becomes a sync error. */
  async commit(commit: string, objects: KubeObject[], { ready = true }: CommitOptions = {}) {
    await this.begin(commit, objects);
    const workloads = objects.filter((object) => isWorkload(object) && !this.#rejected.has(keyOf(object)));
    for (const workload of workloads) await setHealth(this.api, workload, ready ? "ready" : "progressing");
    await this.finish(
      ready ? {} : Object.fromEntries(workloads.map((w) => [w.metadata.name, { reconcile: "Timeout" }])),
    );
  }

  /** The first half of a commit, up to where the reconciler waits for the objects. */
  async begin(commit: string, objects: KubeObject[]) {
    await this.startCommit(commit);
    await this.resetInventory(objects);
    await this.applyObjects();
  }

  /** The second half. */
  async finish(outcomes?: Outcomes) {
    await this.pruneObjects();
    await this.finishInventory(outcomes);
    await this.finishSync();
  }

  /** Syncing turns True. A new commit passes through fetching and rendering; a retry writes once. */
  async startCommit(commit: string) {
    const isRetry = commit === this.current;
    this.current = commit;
    await this.#report("source", true, "Source", []);
    if (isRetry) return;
    await this.#report("rendering", true, "Rendering", []);
    await this.#report("source", true, "Source", []);
  }

  /** Adds new members to the group's spec, then sets every actuation to Pending. */
  async resetInventory(objects: KubeObject[]) {
    const keys = new Set(objects.map(keyOf));
    this.#pruned = [...this.#declared, ...this.#pruned].filter((object) => !keys.has(keyOf(object)));
    this.#declared = objects;
    this.#rejected.clear();
    await this.#writeInventory(this.#pruned, () => ({ actuation: "Pending", reconcile: "Pending" }));
  }

  /** Applies one object with the commit's token. */
  applyObject(object: KubeObject): Promise<KubeObject> {
    const annotations = { [build.TOKEN]: this.current, [build.OWNING_INVENTORY]: this.inventoryId };
    const stamped = build.merge(object, { metadata: { annotations, labels: build.MANAGED_BY } });
    return this.api.apply(stamped, { manager: SYNC_MANAGER });
  }

  async applyObjects(objects = this.#declared) {
    for (const object of objects) {
      await this.applyObject(object).catch((error) => {
        if (!(error instanceof ApiError) || error.code !== 422) throw error;
        const errorMessage = `KNV2009: failed to apply ${object.kind}, ${object.metadata.namespace}/${object.metadata.name}: ${error.reason}`;
        this.#rejected.set(keyOf(object), { code: "2009", errorMessage });
      });
    }
  }

  async pruneObjects() {
    for (const object of this.#pruned) await this.api.delete(object);
  }

  /** Records each actuation. A pruned object leaves the inventory, unless `outcomes` names it. */
  async finishInventory(outcomes: Outcomes = {}) {
    this.#pruned = this.#pruned.filter(({ metadata }) => metadata.name! in outcomes);
    await this.#writeInventory(this.#pruned, (object) => {
      const { actuation = this.#rejected.has(keyOf(object)) ? "Failed" : "Succeeded", reconcile } =
        outcomes[object.metadata.name!] ?? {};
      return { actuation, reconcile: reconcile ?? (actuation === "Succeeded" ? "Succeeded" : "Skipped") };
    });
  }

  /** The periodic update while the reconciler waits: `status.sync` names the commit, and Syncing is still True. */
  reportProgress() {
    return this.#report("sync", true, "Sync", []);
  }

  /** Syncing turns False. Without errors, the commit becomes `lastSyncedCommit`. */
  finishSync(errors: SyncError[] = [...this.#rejected.values()]) {
    return this.#report("sync", false, "Sync", errors);
  }

  /** The commit does not parse. */
  failSource(errorMessage = 'KNV2010: missing field "metadata.name"', code = "2010") {
    return this.#report("source", false, "Source", [{ code, errorMessage }]);
  }

  failRendering(errorMessage = "KNV1068: kustomize build failed", code = "1068") {
    return this.#report("rendering", false, "Rendering", [{ code, errorMessage }]);
  }

  /** The repository cannot be read, so there is no commit. */
  failFetch(errorMessage = "KNV2004: error in the git-sync container: repository not found") {
    this.current = "";
    return this.failSource(errorMessage, "2004");
  }

  /** reconciler-manager catches up with the spec. While Reconciling or Stalled is True, there is no Syncing. */
  observeSpec(state?: "Reconciling" | "Stalled", message = "") {
    return this.updateSyncStatus((status, { metadata }) => {
      status.observedGeneration = metadata.generation;
      status.reconciler = this.sync.kind === "RootSync" ? "root-reconciler" : `ns-reconciler-${metadata.namespace}`;
      const removed = state ? ["Syncing"] : ["Stalled"];
      status.conditions = status.conditions?.filter(({ type }: any) => !removed.includes(type));
      if (state === "Stalled") setCondition(status, { type: "Stalled", status: "True", reason: "Validation", message });
      if (state || status.conditions?.some(({ type }: any) => type === "Reconciling")) {
        setCondition(status, { type: "Reconciling", status: state ? "True" : "False", reason: state && "Deployment" });
      }
    });
  }

  /** A user edits the sync's spec, and the reconciler's pod is replaced. Syncing is gone afterwards. */
  async changeSpec(spec: object) {
    await this.api.patch(this.sync, { spec });
    await this.observeSpec("Reconciling");
    await this.observeSpec();
  }

  /** A get and update through stock's types, which drop a condition's `observedGeneration`. */
  updateSyncStatus(change: (status: any, sync: KubeObject) => void): Promise<KubeObject> {
    const edit = (sync: KubeObject) => {
      change((sync.status ??= {}), sync);
      for (const condition of sync.status.conditions ?? []) delete condition.observedGeneration;
    };
    return this.api.update(this.sync, edit, { manager: SYNC_MANAGER, subresource: "status" });
  }

  #report(section: "source" | "rendering" | "sync", syncing: boolean, reason: string, errors: SyncError[]) {
    const commit = this.current || undefined;
    const failed = errors.length > 0;
    const errorSummary = summary(errors);
    return this.updateSyncStatus((status, { spec }) => {
      status[section] = { commit, ...sourceStatusOf(spec), lastUpdate: build.now(), errorSummary };
      if (failed) status[section].errors = errors;
      if (section === "sync" && !syncing && !failed) status.lastSyncedCommit = commit;
      setCondition(status, {
        ...{ type: "Syncing", status: syncing ? "True" : "False", reason, commit, errorSummary },
        message: section === "sync" ? (syncing ? "Syncing" : "Sync Completed") : reason,
        errorSourceRefs: failed ? [`status.${section}.errors`] : undefined,
      });
    });
  }

  async #writeInventory(pruned: KubeObject[], outcome: (object: KubeObject) => object) {
    const members = [...this.#declared, ...pruned];
    const spec = members.length > 0 ? { resources: members.map(build.inventoryRef) } : {};
    const options = { manager: GROUP_MANAGER };
    const before = await this.api.find(this.group);
    const group = before
      ? await this.api.update(this.group, (existing) => (existing.spec = spec), options)
      : await this.api.create({ ...this.group, spec }, options);
    if (group.metadata.annotations?.["configsync.gke.io/status"] === "disabled") return;

    const entries = members.map((object, index) => ({
      ...build.inventoryRef(object),
      strategy: index < this.#declared.length ? "Apply" : "Delete",
      status: "Unknown",
      ...outcome(object),
    }));
    // Up to 1.20, the status is made from the group as it was read, and an empty inventory records no generation.
    const outdated = members.length > 0 ? (before?.metadata.generation ?? 0) : before?.status?.observedGeneration;
    const status = ({ metadata, status }: KubeObject) => ({
      conditions: status?.conditions,
      observedGeneration: this.#version === "1.20" ? outdated : metadata.generation,
      resourceStatuses: entries.length > 0 ? entries : undefined,
    });
    await this.api.setStatus(this.group, status, GROUP_MANAGER);
  }
}

/** Replaces a condition in place, or appends it. */
export function setCondition(status: any, condition: { type: string; status: string; [field: string]: unknown }) {
  const conditions = (status.conditions ??= []);
  const index = conditions.findIndex(({ type }: any) => type === condition.type);
  const previous = conditions[index];
  const lastTransitionTime = previous?.status === condition.status ? previous.lastTransitionTime : build.now();
  conditions[index < 0 ? conditions.length : index] = { lastUpdateTime: build.now(), lastTransitionTime, ...condition };
}
