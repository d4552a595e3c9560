import PQueue from "p-queue";
import type { Api } from "../../kube/api.ts";
import { hasCode, retryAfterOf } from "../../kube/errors.ts";
import { segment } from "../../kube/resource.ts";
import type { Sync } from "../../stabilizing/sync.ts";
import { Backoff } from "../../util/backoff.ts";
import { getOrCreate } from "../../util/collections.ts";
import { messageOf } from "../../util/errors.ts";
import type { JsonObject } from "../../util/json.ts";
import type { Log } from "../../util/log.ts";
import { sleep } from "../../util/timers.ts";
import { eventFor } from "./event.ts";

/** A sync may have this many Events at once, and earns one back in each `REFILL`. */
export const BURST = 20;
export const REFILL = 60_000;
/** After a refusal, a namespace is not asked again for this long. */
export const REFUSAL_LIFETIME = 3_600_000;
/** Enough for the first condition of every sync in a large fleet. */
const LONGEST_QUEUE = 5000;
const ATTEMPTS = 3;

/** What is remembered of a sync that has had Events lately. */
interface Account {
  spent: number;
  /** The reason of its last Event. */
  announced?: string;
  /** Its latest state, if that could not be announced yet, so that a flap never ends on a stale Event. */
  owed?: Sync;
}

/** Announces each change of a sync's reason, in the background and within bounds. */
export class EventRecorder {
  readonly #api: Api;
  readonly #log: Log;
  readonly #queue = new PQueue({ concurrency: 2 });
  readonly #accounts = new Map<string, Account>();
  readonly #refused = new Set<string>();

  constructor(api: Api, log: Log) {
    this.#api = api;
    this.#log = log;
  }

  /** Takes a sync as one of our writes found it, and as it left it. */
  record(before: Sync, after: Sync): void {
    const owing = this.#accounts.get(after.uid)?.owed !== undefined;
    if (!owing && before.stabilizing?.reason === after.stabilizing?.reason) return;
    const account = getOrCreate(this.#accounts, after.uid, () => this.#open(after.uid));
    // The last Event may have been another replica's.
    if (!owing) account.announced = before.stabilizing?.reason;
    account.owed = after;
    this.#settle(account);
  }

  /** Resolves when the Events that are queued have been sent or given up. */
  flush(): Promise<void> {
    return this.#queue.onIdle();
  }

  #open(uid: string): Account {
    const account: Account = { spent: 0 };
    const timer = setInterval(() => {
      account.spent = Math.max(account.spent - 1, 0);
      this.#settle(account);
      if (account.spent > 0 || account.owed) return;
      clearInterval(timer);
      this.#accounts.delete(uid);
    }, REFILL).unref();
    return account;
  }

  #settle(account: Account): void {
    const sync = account.owed;
    if (!sync?.stabilizing || account.spent >= BURST || this.#queue.size >= LONGEST_QUEUE) return;
    account.owed = undefined;
    if (sync.stabilizing.reason === account.announced) return;
    account.announced = sync.stabilizing.reason;
    account.spent++;
    const { namespace } = sync;
    const event = eventFor(sync, sync.stabilizing, Date.now());
    void this.#queue.add(() => this.#send(namespace, event));
  }

  async #send(namespace: string, body: JsonObject): Promise<void> {
    const path = `/api/v1/namespaces/${segment(namespace)}/events`;
    const backoff = new Backoff(1000, 4000);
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
