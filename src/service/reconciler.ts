import type { Observer } from "rxjs";
import { FIELD_MANAGER } from "../configsync/names.ts";
import type { Api } from "../kube/api.ts";
import { applyStatus } from "../kube/apply.ts";
import type { Informer } from "../kube/cache/informer.ts";
import type { StatusSchema } from "../kube/conditions.ts";
import { hasCode, isTooLarge } from "../kube/errors.ts";
import { keyOf, type Identity, type NamespacedName } from "../kube/resource.ts";
import type { QueueHandle, Work, WorkQueue } from "../kube/runtime/workqueue.ts";
import type { Plan, WritePolicy } from "../kube/write-policy.ts";
import { monotonicNow } from "../util/clock.ts";
import { messageOf } from "../util/errors.ts";
import type { JsonObject } from "../util/json.ts";
import type { Log } from "../util/log.ts";
import type { Barrier } from "./barrier.ts";
import type { Schemas } from "./schemas.ts";

export type WriteOutcome = "made" | "skipped" | "conflicted" | "failed";

/** A reconcile that has ended. Its outcome is `skipped` if it had nothing to write. */
export interface ReconcileRecord {
  /** RootSync, RepoSync or ResourceGroup. */
  readonly kind: string;
  readonly seconds: number;
  readonly outcome: WriteOutcome;
}

/** What all the reconcilers of one controller share. */
export interface ReconcilerContext {
  readonly api: Api;
  readonly log: Log;
  readonly queue: WorkQueue;
  readonly schemas: Schemas;
  /** The keys that are enqueued, or are waiting for reads, for a rate limit or for a retry. */
  readonly waiting: Set<string>;
  /** After a start or a takeover, they wait for the first reconcile of each sync, and of each group. */
  readonly firstConditions: Barrier;
  readonly firstGroups: Barrier;
  readonly reconciles: Pick<Observer<ReconcileRecord>, "next">;
  /** Undefined while we are not the leader. It aborts when we lose the Lease. */
  leadershipSignal(): AbortSignal | undefined;
}

export interface ReconcilerOptions<T extends Identity> {
  readonly named: NamespacedName;
  readonly informer: Informer<T>;
  readonly policy: WritePolicy;
  readonly priority: number;
  /** Its times are the API server's. */
  readonly plan: (object: T, schema: StatusSchema, now: number) => Plan;
}

/** Conflicts in a row that are retried at once. After that they back off like any failure. */
const EAGER_RETRIES = 5;

/** Reconciles one object's status: it plans from the present state, sends at most one patch, and caches the reply. */
export class StatusReconciler<T extends Identity> implements Work {
  readonly namespace: string;
  readonly priority: number;
  readonly #context: ReconcilerContext;
  readonly #options: ReconcilerOptions<T>;
  readonly #key: string;
  readonly #handle: QueueHandle;
  #conflicts = 0;
  #failing = false;

  constructor(context: ReconcilerContext, options: ReconcilerOptions<T>) {
    this.namespace = options.named.namespace;
    this.priority = options.priority;
    this.#context = context;
    this.#options = options;
    this.#key = `${options.informer.resource.kind}/${keyOf(options.named)}`;
    this.#handle = context.queue.register(this.#key, this);
  }

  enqueue(delay?: number): void {
    this.#context.waiting.add(this.#key);
    this.#handle.enqueue(delay);
  }

  close(): void {
    this.#context.waiting.delete(this.#key);
    this.#handle.cancel();
    this.#passBarriers();
  }

  async reconcile(): Promise<number> {
    const { api, log, schemas, waiting } = this.#context;
    const { informer, named } = this.#options;
    const [key, started] = [this.#key, performance.now()];
    let outcome: WriteOutcome = "skipped";
    let waits = false;
    log.debug({ key }, "pass started");
    waiting.delete(key);
    try {
      const object = informer.get(named);
      if (!object) return Infinity;
      const plan = this.#options.plan(object, schemas.of(informer.resource), api.clock.now());
      const requeueAt = api.clock.toMonotonic(plan.requeueAt);
      const leadership = this.#context.leadershipSignal();
      waits = plan.waiting === true;
      if (waits) waiting.add(key);
      if (!plan.patch || !leadership) return requeueAt;
      const retryAt = informer.writeBreaker.enter(monotonicNow());
      if (retryAt !== undefined) {
        waiting.add(key);
        return retryAt;
      }
      outcome = "failed";
      outcome = await this.#write(object, plan.patch, leadership);
      return outcome === "made" ? requeueAt : 0;
    } finally {
      if (!waits && outcome !== "conflicted") this.#passBarriers();
      const seconds = (performance.now() - started) / 1000;
      this.#context.reconciles.next({ kind: informer.resource.kind, seconds, outcome });
      log.debug({ key, outcome }, "pass finished");
    }
  }

  failed(error: unknown): void {
    this.#context.waiting.add(this.#key);
    if (this.#options.informer.writeBreaker.failed(error, monotonicNow())) return;
    if (!this.#failing)
      this.#context.log.warn({ key: this.#key, error: messageOf(error) }, "cannot write status; retrying");
    this.#failing = true;
  }

  #passBarriers(): void {
    this.#context.firstConditions.done(this);
    this.#context.firstGroups.done(this);
  }

  async #write(object: T, status: JsonObject, leadership: AbortSignal): Promise<WriteOutcome> {
    const { api, schemas, log } = this.#context;
    const { informer, policy, named } = this.#options;
    const patch = { resource: informer.resource, target: object, status, fieldManager: FIELD_MANAGER };
    policy.sending(api.clock.now());
    try {
      await informer.write(() => applyStatus(api, patch, leadership));
      informer.writeBreaker.reset();
      if (this.#failing) log.info({ key: this.#key }, "status written again");
      this.#failing = false;
      this.#conflicts = 0;
      return "made";
    } catch (error) {
      if (isTooLarge(error) && policy.shrink()) return "failed";
      // The server answers 500 to a field that the CRD does not declare, whether it is ours or another writer's that we sent back.
      if (hasCode(error, 500)) await Promise.all([schemas.refresh(informer.resource), informer.readLive(named)]);
      if (!hasCode(error, 404, 409)) throw error;
      // The watch may be far behind, so the object is read directly unless a newer version has arrived.
      if (informer.get(named) === object) await informer.readLive(named);
      if (++this.#conflicts > EAGER_RETRIES) throw error;
      return "conflicted";
    }
  }
}
