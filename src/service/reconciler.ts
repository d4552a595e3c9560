import { FIELD_MANAGER } from "../configsync/names.ts";
import type { Api } from "../kube/api.ts";
import { applyStatus } from "../kube/apply.ts";
import { hasCode, isTooLarge } from "../kube/errors.ts";
import type { Informer, NamespacedName } from "../kube/cache/informer.ts";
import { keyOf, type Identity } from "../kube/resource.ts";
import type { WritePolicy } from "../kube/write-policy.ts";
import { messageOf } from "../util/errors.ts";
import type { JsonObject } from "../util/json.ts";
import type { Log } from "../util/log.ts";
import type { Activity, WriteOutcome } from "./activity.ts";
import type { WorkQueue, QueueHandle, Work } from "../kube/runtime/workqueue.ts";
import type { Schemas } from "./schemas.ts";

/** What all jobs of one controller share. */
export interface ReconcilerContext {
  readonly api: Api;
  readonly log: Log;
  readonly queue: WorkQueue;
  readonly schemas: Schemas;
  /** The keys of the jobs that are waiting for reads, for their turn to write, or to retry. */
  readonly waiting: Set<string>;
  /** Undefined while we must not write. It aborts when that time comes. */
  leadershipSignal(): AbortSignal | undefined;
  report(activity: Activity): void;
}

export interface ReconcilerOptions<T extends Identity> {
  readonly named: NamespacedName;
  readonly informer: Informer<T>;
  readonly policy: WritePolicy<T>;
  readonly priority: number;
  /** Whether the object is ours to write just now. */
  readonly enabled?: () => boolean;
  readonly written?: (before: T, after: T) => void;
}

/** Conflicts in a row that are retried at once. After that they back off like any failure. */
const EAGER_RETRIES = 5;

/** The passes over one object: plan from the present state, make at most one patch, and learn from the reply. */
export class StatusReconciler<T extends Identity> implements Work {
  readonly priority: number;
  readonly #context: ReconcilerContext;
  readonly #options: ReconcilerOptions<T>;
  readonly #key: string;
  readonly #handle: QueueHandle;
  #conflicts = 0;
  #failing = false;

  constructor(context: ReconcilerContext, options: ReconcilerOptions<T>) {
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
  }

  async reconcile(): Promise<number> {
    const { log, schemas, waiting } = this.#context;
    const { informer, policy, named, enabled } = this.#options;
    const [key, started] = [this.#key, performance.now()];
    let outcome: WriteOutcome = "skipped";
    log.debug({ key }, "pass started");
    waiting.delete(key);
    try {
      const object = informer.get(named);
      if (!object || enabled?.() === false) return Infinity;
      const plan = policy.plan(object, schemas.of(informer.resource), Date.now());
      const leadership = this.#context.leadershipSignal();
      if (plan.waiting) waiting.add(key);
      if (!plan.patch || !leadership) return plan.requeueAt;
      const turn = informer.writeBreaker.enter(Date.now());
      if (turn !== undefined) {
        waiting.add(key);
        return turn;
      }
      outcome = "failed";
      outcome = await this.#write(object, plan.patch, leadership);
      return outcome === "made" ? plan.requeueAt : 0;
    } finally {
      const seconds = (performance.now() - started) / 1000;
      this.#context.report({ type: "pass", kind: informer.resource.kind, seconds, outcome });
      log.debug({ key, outcome }, "pass finished");
    }
  }

  failed(error: unknown): void {
    this.#context.waiting.add(this.#key);
    if (this.#options.informer.writeBreaker.failed(error, Date.now())) return;
    if (!this.#failing)
      this.#context.log.warn({ key: this.#key, error: messageOf(error) }, "cannot write status; retrying");
    this.#failing = true;
  }

  async #write(object: T, status: JsonObject, leadership: AbortSignal): Promise<WriteOutcome> {
    const { api, schemas, log } = this.#context;
    const { informer, policy, named } = this.#options;
    const patch = { resource: informer.resource, target: object, status, fieldManager: FIELD_MANAGER };
    policy.sending(Date.now());
    try {
      const after = await informer.write(() => applyStatus(api, patch, leadership));
      informer.writeBreaker.open();
      if (this.#failing) log.info({ key: this.#key }, "status written again");
      this.#failing = false;
      this.#conflicts = 0;
      this.#options.written?.(object, after);
      return "made";
    } catch (error) {
      if (isTooLarge(error) && policy.shrink()) return "failed";
      // The server answers 500 to a field that the CRD does not declare, be it ours or one that we carried.
      if (hasCode(error, 500)) await Promise.all([schemas.refresh(informer.resource), informer.readLive(named)]);
      if (!hasCode(error, 404, 409)) throw error;
      // The watch may be far behind, so the fresh state is fetched unless it has come already.
      if (informer.get(named) === object) await informer.readLive(named);
      if (++this.#conflicts > EAGER_RETRIES) throw error;
      return "conflicted";
    }
  }
}
