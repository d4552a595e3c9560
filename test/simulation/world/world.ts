import { isInStep } from "../cluster/inventory.ts";
import { conditionOf, GROUP, SYNC, type Json, type Ref } from "../cluster/kinds.ts";
import { Store } from "../cluster/store.ts";
import type { Changes, History } from "../history.ts";
import { Ledger } from "../truth/ledger.ts";
import { jitter, seeded, serverNow } from "../virtual-time.ts";
import { isTrue, OLDER_STOCK, STOCK, TOKENLESS, withCondition } from "./dialects.ts";
import { Reconciler, type Surroundings, type SyncSpec } from "./reconciler.ts";
import { Source } from "./source.ts";
import { Workloads } from "./workloads.ts";

/** Everything but the controller: the user, reconciler-manager, the reconciler's pods and the workloads. */
export class World implements Surroundings {
  readonly setting;
  readonly dialect;
  readonly store;
  readonly random;
  readonly workloads;
  readonly source: Source;
  readonly ledger = new Ledger();
  fighting = false;
  #spec: SyncSpec & { readonly invalid?: boolean };
  #pod: Reconciler | undefined;
  /** reconciler-manager's next step. */
  #managing: ReturnType<typeof setTimeout> | undefined;
  #meddlings = 0;
  #crash = { writesLeft: Infinity, down: 0 };

  constructor(history: History) {
    this.setting = history;
    // Only a full hash gets a commit status, and a short one is easier to read in a trace.
    this.source = new Source(history.notifies ? 40 : 12);
    this.dialect = { stock: STOCK, "stock 1.20": OLDER_STOCK, tokenless: TOKENLESS }[history.reconciler];
    this.store = new Store(history.crds === "extended");
    this.random = seeded(history.seed + 1e4);
    this.workloads = new Workloads(this.store, this.random, history);
    this.#spec = { generation: 0, values: {} };
    if (history.crdAfter > 0 && this.dialect.tokens) this.workloads.leaveCrdToOperator();
  }

  /** Whether anything more will happen by itself. */
  get busy(): boolean {
    this.#pod?.retryIfUnblocked();
    return this.#managing !== undefined || this.#pod?.busy === true || this.workloads.busy;
  }

  wake() {
    this.#pod?.wake();
  }

  fight(on: boolean) {
    if (!this.dialect.tokens || this.fighting === on) return;
    this.fighting = on;
    this.#pod?.reportFight();
  }

  /** The old pod works on until reconciler-manager has noticed. */
  changeSpec(values: Changes, invalid = false, quietly = false) {
    const generation = this.#spec.generation + 1;
    this.#spec = { generation, values, invalid };
    const git = this.setting.notifies && { git: { repo: "git@git.example:acme/fleet.git" } };
    this.store.put(SYNC, { spec: { ...git, helm: { values: { generation } } } }, "kubectl");
    this.ledger.specChanges.set(generation, serverNow());
    this.replacePod(quietly);
  }

  replacePod(quietly = false) {
    const spec = this.#spec;
    this.#manage(100, () => {
      this.#pod?.kill();
      this.#pod = undefined;
      this.#observe(spec.invalid ? "Stalled" : "Reconciling");
      if (spec.invalid) return;
      this.#manage(600, () => {
        // The manager sees the pod as ready at about the time that it starts to work: sometimes before, sometimes after.
        const pod = (this.#pod = new Reconciler(this, spec, quietly));
        const steps = [() => this.#observe(), () => pod.wake()];
        if (this.random() < 0.3) steps.reverse();
        steps[0]!();
        this.#manage(600, steps[1]!);
      });
    });
  }

  /** The reconciler dies just after so many more writes of its inventory client. */
  crashClient(writes: number, down: number) {
    this.#crash = { writesLeft: writes, down };
  }

  clientWrote() {
    if (--this.#crash.writesLeft !== 0) return;
    this.ledger.reached.add(
      isInStep(this.store.get(GROUP)) ? "a crash of the client" : "a crash with the lock-step open",
    );
    this.#pod?.kill();
    this.#manage(this.#crash.down, () => this.replacePod());
  }

  /** A third party sets a condition of its own, to something new. */
  meddle(ref: Ref) {
    const status = this.store.get(ref)?.status;
    if (!status) return;
    const audited = { type: "Audited", status: "True", message: `audit ${++this.#meddlings}` };
    this.store.setStatus(ref, { ...status, conditions: withCondition(status.conditions, audited) }, "auditor");
  }

  eraseCondition() {
    for (const [ref, type] of [[SYNC, "Stabilizing"] as const, [GROUP, "Stalled"] as const]) {
      const object = this.store.get(ref);
      if (!conditionOf(object, type)) continue;
      const conditions = object.status.conditions.filter((condition: Json) => condition.type !== type);
      this.store.setStatus(ref, { ...object.status, conditions }, "kubectl");
    }
  }

  #manage(delay: number, step: () => void) {
    clearTimeout(this.#managing);
    const run = () => {
      this.#managing = undefined;
      step();
    };
    this.#managing = setTimeout(run, jitter(delay, this.random));
  }

  /** Syncing is removed when Reconciling or Stalled turns True. */
  #observe(state?: "Reconciling" | "Stalled") {
    const sync = this.store.get(SYNC);
    const turned = state !== undefined && !isTrue(sync, state);
    const change = (status: Json) => {
      const removed = turned ? ["Syncing", "Stalled"] : ["Stalled"];
      const kept = status.conditions?.filter(({ type }: Json) => !removed.includes(type));
      let conditions = withCondition(kept, { type: "Reconciling", status: state === "Reconciling" ? "True" : "False" });
      if (state === "Stalled")
        conditions = withCondition(conditions, { type: state, status: "True", reason: "Invalid" });
      return { ...status, observedGeneration: sync.metadata.generation, conditions };
    };
    this.dialect.update(this.store, change, "configsync.gke.io/reconciler-manager");
  }
}
