import { FIELD_MANAGER } from "../../../src/configsync/names.ts";
import { inventoryOf } from "../cluster/inventory.ts";
import { GROUP, same, SYNC, timestamp, WIDGETS, type Json, type Ref } from "../cluster/kinds.ts";
import type { Store } from "../cluster/store.ts";
import type { Changes, Setting } from "../history.ts";
import { rolloutId, type Ledger, type RolloutId } from "../truth/ledger.ts";
import { jitter, serverNow, type Random } from "../virtual-time.ts";
import { healthOf, INVENTORY_ID, NAMES, REFS, TOKEN, type Name } from "./catalog.ts";
import type { Dialect, Entry, Report } from "./dialects.ts";
import { specFor } from "./fates.ts";
import { ShardingClient } from "./sharding-client.ts";
import { changed, type Contents, type Source } from "./source.ts";
import type { Workloads } from "./workloads.ts";

export interface Surroundings {
  readonly setting: Setting;
  readonly dialect: Dialect;
  readonly store: Store;
  readonly source: Source;
  readonly workloads: Workloads;
  readonly ledger: Ledger;
  readonly random: Random;
  /** Whether another controller keeps undoing the reconciler's work on an object. */
  readonly fighting: boolean;
  clientWrote(): void;
}

export interface SyncSpec {
  readonly generation: number;
  /** Laid over every commit. */
  readonly values: Changes;
}

/** Yields the time to wait, or nothing for the time of one request. */
type Routine<T = void> = Generator<number | void, T>;

/** Stock's periods, shortened so that each comes up in a short history. */
const PROGRESS_PERIOD = 1500;
const POLL = 500;
/** A long wait is polled less often, to save time. */
const pollAfter = (waited: number) => (waited < 20_000 ? POLL : 10 * POLL);
/** After this many, the back-off is taken to outlast the history, unless another try would go differently. */
const ATTEMPTS = 3;

/** A write to the sync met a conflict, which fails the whole attempt. */
const LOST = Symbol("conflict");

const about = ({ group, kind, namespace, name }: Ref) => [{ gvk: { group, kind, version: "v1" }, namespace, name }];
const UNKNOWN_KIND = {
  code: "1021",
  errorMessage: 'KNV1021: No CustomResourceDefinition is defined for the type "Widget.example.com" in the cluster.',
  errorResources: about(REFS.db),
};
const FIGHT = {
  code: "2005",
  errorMessage: "KNV2005: detected excessive object updates, approximately 6 times per minute.",
  errorResources: about(REFS.web),
};

const appliedNow = (previous?: Json) => [
  { manager: "configsync.gke.io", operation: "Apply", time: timestamp(), fieldsV1: { "f:metadata": {}, "f:spec": {} } },
  ...(previous?.metadata.managedFields ?? []).filter(({ subresource }: Json) => subresource),
];

/** One life of the reconciler, under one spec. It does one apply at a time, and can die between any two requests. */
export class Reconciler {
  readonly #world: Surroundings;
  readonly #spec: SyncSpec;
  readonly #client: ShardingClient | undefined;
  /** The objects that the server has rejected once. */
  readonly #refused = new Set<string>();
  /** Whether the first apply tells the sync nothing that it already says. */
  #quiet: boolean;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #due = true;
  #dead = false;
  /** Whether the last apply held an object back for its dependency. */
  #heldBack = false;
  /** Whether the last apply left out the Widget, for want of its CRD. */
  #leftOut = false;
  /** How the last attempt ended, if it got as far as the apply. */
  #outcome: Report | undefined;

  constructor(world: Surroundings, spec: SyncSpec, quiet: boolean) {
    this.#world = world;
    this.#spec = spec;
    this.#quiet = quiet;
    this.#client = world.setting.shards ? new ShardingClient(world) : undefined;
  }

  get busy(): boolean {
    return this.#timer !== undefined;
  }

  /** Asks for an apply of the branch's head, after the one that is under way. */
  wake() {
    this.#due = true;
    if (!this.busy && !this.#dead) this.#drive(this.#work());
  }

  /** Stands for the retries that go on for ever, of which only one that can succeed matters. */
  retryIfUnblocked() {
    if (this.busy) return;
    if (this.#heldBack && this.#health("db") === "Current") this.wake();
    if (this.#leftOut && this.#world.store.get(WIDGETS)) this.wake();
    // A fight may have begun or ended just as the last apply did.
    const { store, fighting } = this.#world;
    if (fighting !== (store.get(SYNC).status.sync?.errors?.some(({ code }: Json) => code === FIGHT.code) ?? false))
      this.reportFight();
  }

  /** Between applies, a fight's start and end are reported by themselves. */
  reportFight() {
    if (this.#outcome && !this.busy && !this.#dead) this.#drive(this.#republish(this.#outcome));
  }

  kill() {
    this.#dead = true;
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #drive(routine: Routine) {
    const { store, ledger, setting, random } = this.#world;
    const before = store.revision;
    const { done, value } = routine.next();
    // An update that only removes a field leaves no time in managedFields.
    const dated = ({ manager, time }: Json) => manager !== FIELD_MANAGER && time === timestamp();
    const wrote = store.log
      .slice(before)
      .some(({ ref, object }) => (ref === SYNC || ref === GROUP) && object.metadata.managedFields.some(dated));
    if (wrote) ledger.lastWrites.set(this.#spec.generation, serverNow());
    if (store.versions(SYNC).at(-1)!.revision > before) ledger.wroteSync();
    this.#timer =
      done || this.#dead ? undefined : setTimeout(() => this.#drive(routine), value ?? jitter(setting.pace, random));
  }

  *#republish(outcome: Report): Routine {
    this.#world.dialect.report(this.#world.store, this.#withFight(outcome));
    yield* this.#work();
  }

  #withFight(report: Report): Report {
    return this.#world.fighting ? { ...report, errors: [...report.errors, FIGHT] } : report;
  }

  *#work(): Routine {
    for (let failures = 0; this.#due;) {
      this.#due = false;
      let outcome: boolean | typeof LOST;
      try {
        outcome = yield* this.#attempt();
      } catch (error) {
        if (error !== LOST) throw error;
        outcome = LOST;
        this.#world.ledger.reached.add("a write that the reconciler lost");
      }
      this.#world.ledger.lostInARow = outcome === LOST ? this.#world.ledger.lostInARow + 1 : 0;
      this.#quiet = false;
      failures = outcome === true || this.#due ? 0 : failures + 1;
      if (outcome !== LOST && (failures === 0 || failures >= ATTEMPTS)) continue;
      this.#due = true;
      yield 1000;
      if (outcome === false) this.#world.ledger.reached.add("a retry");
    }
  }

  /** Says whether it succeeded. */
  *#attempt(): Routine<boolean> {
    const { source, store, ledger } = this.#world;
    const { generation, values } = this.#spec;
    this.#heldBack = this.#leftOut = false;
    this.#outcome = undefined;
    if (serverNow() < source.unreachableUntil) {
      yield* this.#fail("source", "", "2004");
      while (serverNow() < source.unreachableUntil) yield Math.min(source.unreachableUntil - serverNow(), 5000);
      this.#due = true;
      return false;
    }
    const { id: commit, contents, broken } = source.head;
    const rollout = rolloutId(commit, generation);
    const { status } = store.get(SYNC);
    ledger.fetched(commit, store.revision);
    if (generation > 1 && status.lastSyncedCommit === commit) ledger.reached.add("a new spec for a commit");
    const begin = (stage: Report["stage"]) => this.#report({ stage, commit, syncing: true, errors: [] });
    const reported = ["source", "rendering", "sync"].every((s) => status[s]?.commit === commit && !status[s].errors);
    this.#quiet &&= reported && status.lastSyncedCommit === commit;
    if (status.source?.commit !== commit) yield* begin("source");
    if (broken === "rendering") return yield* this.#fail("rendering", commit, "1068");
    if (status.rendering?.commit !== commit) yield* begin("rendering");
    if (broken === "source") return yield* this.#fail("source", commit, "2010");
    const declared = changed(contents, values, `values ${generation}`);
    // An object of an unknown kind is an error of the source, and yet the others are applied.
    this.#leftOut = declared.db !== undefined && !store.get(WIDGETS);
    this.#quiet &&= !this.#leftOut && !this.#world.fighting;
    if (this.#leftOut) {
      delete declared.db;
      ledger.reached.add("an unknown kind");
      ledger.leftOut.add(rollout);
      yield* this.#report({ stage: "source", commit, syncing: false, errors: [UNKNOWN_KIND] });
    } else if (!this.#quiet) yield* begin("source");

    const errors = yield* this.#apply(commit, rollout, declared);
    const apply = ledger.applies.at(-1)!;
    apply.endedAt = serverNow();
    this.#outcome = { stage: "sync", commit, syncing: false, errors };
    // A reconciler with no Syncing has only this write to say that it has finished.
    if (this.#quiet && errors.length === 0 && this.#world.dialect.tokens) return true;
    const outcome = this.#withFight(this.#outcome);
    yield* this.#report(outcome, () => {
      apply.endedAt = serverNow();
      if (errors.length === 0) ledger.failing.delete(rollout);
    });
    return outcome.errors.length === 0 && !this.#leftOut;
  }

  *#fail(stage: Report["stage"], commit: string, code: string): Routine<false> {
    const errors = [{ code, errorMessage: `KNV${code}: the ${stage} stage failed` }];
    this.#world.ledger.failing.add(rolloutId(commit, this.#spec.generation));
    yield* this.#report({ stage, commit, syncing: false, errors });
    return false;
  }

  *#report(report: Report, stored?: () => void): Routine {
    const { store, dialect, ledger } = this.#world;
    const read = store.get(SYNC);
    yield;
    if (dialect.losesConflicts && store.get(SYNC) !== read) throw LOST;
    dialect.report(store, report);
    if (dialect.tokens) ledger.announced.add(this.#spec.generation);
    stored?.();
  }

  *#apply(commit: string, rollout: RolloutId, contents: Contents): Routine<Report["errors"]> {
    const { store, dialect, ledger, workloads, setting } = this.#world;
    const listed: Name[] = inventoryOf(store)?.spec.resources?.map(({ name }: Json) => name) ?? [];
    const entries = NAMES.filter((name) => contents[name] || listed.includes(name)).map((name): Entry => ({
      name,
      strategy: contents[name] ? "Apply" : "Delete",
      actuation: "Pending",
      reconcile: "Pending",
    }));
    const errors: Report["errors"][number][] = [];
    const fail = (entry: Entry, actuation: Entry["actuation"], errorMessage: string) => {
      Object.assign(entry, { actuation, reconcile: "Skipped" });
      errors.push({ code: "2009", errorMessage: `KNV2009: ${errorMessage}` });
      ledger.failing.add(rollout);
    };
    const partial = this.#leftOut;
    const client = this.#client;
    const record = function* (members: Entry[]): Routine {
      const conclude = () => {
        if (partial || errors.length > 0 || members.some(({ actuation }) => actuation === "Pending")) return;
        ledger.conclude(rollout, store.revision, members);
      };
      yield* client?.write(commit, members, conclude) ?? dialect.inventory(store, commit, members);
      conclude();
    };
    yield;
    ledger.began(rollout, Object.keys(contents) as Name[]);
    yield* record(entries);

    for (const entry of entries.filter(({ strategy }) => strategy === "Apply")) {
      const { name } = entry;
      const { fate, edition } = contents[name]!;
      const dependency = name === "api" && setting.dependency && entries.find((other) => other.name === "db");
      if (dependency && dependency.strategy === "Apply") {
        yield* this.#await(commit, [dependency], errors);
        if (dependency.reconcile !== "Succeeded") {
          const acted = dependency.actuation === "Succeeded";
          const why = acted ? `reconcile ${dependency.reconcile.toLowerCase()}` : "actuation failed";
          fail(
            entry,
            "Skipped",
            `skipped apply of Deployment.apps, shop/api: dependency apply ${why}: shop_db_example.com_Widget`,
          );
          this.#heldBack = acted;
          ledger.reached.add("a skipped dependant");
          continue;
        }
      }
      yield;
      const previous = store.get(REFS[name]);
      if (name === "flags" && previous) {
        Object.assign(entry, { actuation: "Skipped", reconcile: "Skipped" });
      } else if (fate === "rejected" || (fate === "flaky" && !this.#refused.has(name + edition))) {
        this.#refused.add(name + edition);
        fail(entry, "Failed", `failed to apply ${name}`);
        continue;
      } else {
        const annotations = {
          ...previous?.metadata.annotations,
          "config.k8s.io/owning-inventory": INVENTORY_ID,
          ...(dialect.tokens && { [TOKEN]: commit }),
          ...(name === "flags" && { "client.lifecycle.config.k8s.io/mutation": "ignore" }),
        };
        const spec = specFor(name, fate, edition, setting);
        if (!same(previous?.spec, spec) || !same(previous.metadata.annotations, annotations)) {
          store.put(REFS[name], { metadata: { annotations, managedFields: appliedNow(previous) }, spec });
        }
        entry.actuation = "Succeeded";
      }
      ledger.applied(name, rollout, store.revision, previous?.spec.edition !== store.get(REFS[name]).spec.edition);
    }
    if (!dialect.tokens) yield* record(entries);
    else yield* this.#await(commit, entries, errors);

    const pruned = entries.filter(({ strategy }) => strategy === "Delete");
    for (const entry of pruned) {
      yield;
      workloads.delete(REFS[entry.name]);
      entry.actuation = "Succeeded";
      ledger.pruned(entry.name, rollout, store.revision);
    }
    if (dialect.tokens) yield* this.#await(commit, pruned, errors);

    yield;
    // What has not gone yet stays listed.
    yield* record(entries.filter(({ name, strategy }) => strategy === "Apply" || store.get(REFS[name])));
    return errors;
  }

  /** Waits for the objects that were acted on, and now and then says that it is still syncing. */
  *#await(commit: string, entries: Entry[], errors: Report["errors"]): Routine {
    for (let waited = 0; ; waited += pollAfter(waited)) {
      const open = entries.filter(({ actuation, reconcile }) => actuation === "Succeeded" && reconcile === "Pending");
      for (const entry of open) {
        const health = this.#health(entry.name);
        if (health === (entry.strategy === "Apply" ? "Current" : "NotFound")) entry.reconcile = "Succeeded";
        else if (health === "Failed") entry.reconcile = "Failed";
        else if (waited >= this.#world.setting.reconcileTimeout) entry.reconcile = "Timeout";
      }
      if (open.every(({ reconcile }) => reconcile !== "Pending")) return;
      if (waited === PROGRESS_PERIOD) {
        this.#quiet = false;
        const progress = this.#withFight({ stage: "sync", commit, syncing: true, errors: [...errors] });
        this.#world.dialect.report(this.#world.store, progress);
      }
      yield pollAfter(waited);
    }
  }

  #health(name: Name) {
    return healthOf(this.#world.store.get(REFS[name]));
  }
}
