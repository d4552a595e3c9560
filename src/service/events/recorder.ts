import type { Api } from "../../kube/api.ts";
import { hasCode, retryAfterOf } from "../../kube/errors.ts";
import { segment } from "../../kube/resource.ts";
import type { Sync } from "../../stabilizing/sync.ts";
import { Backoff } from "../../util/backoff.ts";
import { getOrCreate } from "../../util/collections.ts";
import { messageOf } from "../../util/errors.ts";
import { FairQueue } from "../../util/fair-queue.ts";
import type { JsonObject } from "../../util/json.ts";
import type { Log } from "../../util/log.ts";
import { sleep } from "../../util/timers.ts";
import { EventBudget, isNews } from "./budget.ts";
import { eventFor } from "./event.ts";

/** How often a sync's budget earns an Event back. */
export const REFILL = 60_000;
/** After a refusal, a namespace is not asked again for this long. */
export const REFUSAL_LIFETIME = 3_600_000;
/** For each namespace. It is enough for the first condition of every sync in a large fleet. Endings get as much again. */
const LONGEST_QUEUE = 5000;
const ATTEMPTS = 3;

/** Records an Event for each change of a sync's reason, in the background and with a rate limit. */
export class EventRecorder {
  readonly #api: Api;
  readonly #log: Log;
  readonly #queue = new FairQueue({ concurrency: 3, share: 2 });
  /** For each sync that has had Events lately, by its uid. */
  readonly #budgets = new Map<string, EventBudget>();
  readonly #refused = new Set<string>();
  readonly #heldUntil: () => Promise<void> | undefined;

  /** No Event is sent while `heldUntil` gives a promise that has yet to resolve. */
  constructor(api: Api, log: Log, heldUntil: () => Promise<void> | undefined = () => undefined) {
    this.#heldUntil = heldUntil;
    this.#api = api;
    this.#log = log;
  }

  /** Takes a transition that this process wrote: the sync before it, and after it. */
  record(before: Sync, after: Sync): void {
    if (!isNews(before.stabilizing, after.stabilizing)) return;
    const budget = getOrCreate(this.#budgets, after.uid, () => this.#open(after));
    budget.add(before, after);
    this.#sendAllowed(after.namespace, budget);
  }

  /** Resolves when the Events that are queued have been sent or given up. */
  flush(): Promise<void> {
    return this.#queue.onIdle();
  }

  #open({ namespace, uid }: Sync): EventBudget {
    const budget = new EventBudget();
    const timer = setInterval(() => {
      budget.refill();
      this.#sendAllowed(namespace, budget);
      if (!budget.isFull || budget.isWaiting) return;
      clearInterval(timer);
      this.#budgets.delete(uid);
    }, REFILL).unref();
    return budget;
  }

  #sendAllowed(namespace: string, budget: EventBudget): void {
    for (let queued; (queued = this.#queue.sizeOf(namespace)) < 2 * LONGEST_QUEUE;) {
      const sync = budget.take(queued >= LONGEST_QUEUE);
      if (!sync?.stabilizing) return;
      const event = eventFor(sync, sync.stabilizing, this.#api.clock.now());
      void this.#queue.add(namespace, () => this.#send(namespace, event));
    }
  }

  async #send(namespace: string, body: JsonObject): Promise<void> {
    const path = `/api/v1/namespaces/${segment(namespace)}/events`;
    const backoff = new Backoff();
    const held = this.#heldUntil();
    if (held) await held;
    while (!this.#refused.has(namespace)) {
      try {
        await this.#api.request({ method: "POST", path, body, timeout: 10_000 });
        return;
      } catch (error) {
        // An earlier attempt got through.
        if (hasCode(error, 409)) return;
        const fields = { namespace, error: messageOf(error) };
        if (hasCode(error, 403)) return this.#refuse(fields);
        if (backoff.failures + 1 === ATTEMPTS) return this.#log.warn(fields, "dropped an Event");
        await sleep(backoff.next(retryAfterOf(error)));
      }
    }
  }

  #refuse(fields: { namespace: string; error: string }): void {
    if (this.#refused.has(fields.namespace)) return;
    this.#refused.add(fields.namespace);
    setTimeout(() => this.#refused.delete(fields.namespace), REFUSAL_LIFETIME).unref();
    this.#log.info(fields, "doing without Events");
  }
}
