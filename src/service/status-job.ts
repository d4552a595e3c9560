import { FIELD_MANAGER } from "../inventory/names.ts";
import type { Api } from "../kube/api.ts";
import { applyStatus } from "../kube/apply.ts";
import { hasCode, isTooLarge } from "../kube/errors.ts";
import type { Mirror, Named } from "../kube/mirror.ts";
import { keyOf, type Identity } from "../kube/resource.ts";
import type { StatusWriter } from "../kube/status-writer.ts";
import { messageOf } from "../util/errors.ts";
import type { JsonObject } from "../util/json.ts";
import type { Log } from "../util/log.ts";
import type { Activity, WriteOutcome } from "./activity.ts";
import type { KeyedQueue, Ticket, Work } from "./keyed-queue.ts";
import type { Schemas } from "./schemas.ts";

/** What all jobs of one controller share. */
export interface JobContext {
  readonly api: Api;
  readonly log: Log;
  readonly queue: KeyedQueue;
  readonly schemas: Schemas;
  /** The keys of the jobs that are waiting for reads, for their turn to write, or to retry. */
  readonly waiting: Set<string>;
  /** Undefined while we must not write. It aborts when that time comes. */
  writePermit(): AbortSignal | undefined;
  report(activity: Activity): void;
}

export interface JobOptions<T extends Identity> {
  readonly named: Named;
  readonly mirror: Mirror<T>;
  readonly writer: StatusWriter<T>;
  readonly priority: number;
  /** Whether the object is ours to write just now. */
  readonly enabled?: () => boolean;
  readonly written?: (before: T, after: T) => void;
}

/** Conflicts in a row that are retried at once. After that they back off like any failure. */
const EAGER_RETRIES = 5;

/** The passes over one object: plan from the present state, make at most one patch, and learn from the reply. */
export class StatusJob<T extends Identity> implements Work {
  readonly priority: number;
  readonly #context: JobContext;
  readonly #options: JobOptions<T>;
  readonly #key: string;
  readonly #ticket: Ticket;
  #conflicts = 0;
  #failing = false;

  constructor(context: JobContext, options: JobOptions<T>) {
    this.priority = options.priority;
    this.#context = context;
    this.#options = options;
    this.#key = `${options.mirror.resource.kind}/${keyOf(options.named)}`;
    this.#ticket = context.queue.register(this.#key, this);
  }

  wake(delay?: number): void {
    this.#context.waiting.add(this.#key);
    this.#ticket.wake(delay);
  }

  close(): void {
    this.#context.waiting.delete(this.#key);
    this.#ticket.cancel();
  }

  async pass(): Promise<number> {
    const { log, schemas, waiting } = this.#context;
    const { mirror, writer, named, enabled } = this.#options;
    const [key, started] = [this.#key, performance.now()];
    let outcome: WriteOutcome = "skipped";
    log.debug({ key }, "pass started");
    waiting.delete(key);
    try {
      const object = mirror.get(named);
      if (!object || enabled?.() === false) return Infinity;
      const plan = writer.plan(object, schemas.of(mirror.resource), Date.now());
      const permit = this.#context.writePermit();
      if (plan.waiting) waiting.add(key);
      if (!plan.patch || !permit) return plan.wakeAt;
      const turn = mirror.writeGate.enter(Date.now());
      if (turn !== undefined) {
        waiting.add(key);
        return turn;
      }
      outcome = "failed";
      outcome = await this.#write(object, plan.patch, permit);
      return outcome === "made" ? plan.wakeAt : 0;
    } finally {
      const seconds = (performance.now() - started) / 1000;
      this.#context.report({ type: "pass", kind: mirror.resource.kind, seconds, outcome });
      log.debug({ key, outcome }, "pass finished");
    }
  }

  failed(error: unknown): void {
    this.#context.waiting.add(this.#key);
    if (this.#options.mirror.writeGate.failed(error, Date.now())) return;
    if (!this.#failing)
      this.#context.log.warn({ key: this.#key, error: messageOf(error) }, "cannot write status; retrying");
    this.#failing = true;
  }

  async #write(object: T, status: JsonObject, permit: AbortSignal): Promise<WriteOutcome> {
    const { api, schemas, log } = this.#context;
    const { mirror, writer, named } = this.#options;
    const patch = { resource: mirror.resource, target: object, status, fieldManager: FIELD_MANAGER };
    writer.sending(Date.now());
    try {
      const after = await mirror.write(() => applyStatus(api, patch, permit));
      mirror.writeGate.open();
      if (this.#failing) log.info({ key: this.#key }, "status written again");
      this.#failing = false;
      this.#conflicts = 0;
      this.#options.written?.(object, after);
      return "made";
    } catch (error) {
      if (isTooLarge(error) && writer.shrink()) return "failed";
      // The server answers 500 to a field that the CRD does not declare, be it ours or one that we carried.
      if (hasCode(error, 500)) await Promise.all([schemas.refresh(mirror.resource), mirror.refresh(named)]);
      if (!hasCode(error, 404, 409)) throw error;
      // The watch may be far behind, so the fresh state is fetched unless it has come already.
      if (mirror.get(named) === object) await mirror.refresh(named);
      if (++this.#conflicts > EAGER_RETRIES) throw error;
      return "conflicted";
    }
  }
}
