import type { Api } from "../../api.ts";
import { ApiError, hasCode } from "../../errors.ts";
import { keyOf } from "../../resource.ts";
import { messageOf, UserError } from "../../../util/errors.ts";
import type { Log } from "../../../util/log.ts";
import { sleep } from "../../../util/timers.ts";
import { intercepted } from "../../intercepted.ts";
import type { Lease, LeaseStore } from "./lease.ts";

export interface ElectorOptions {
  readonly identity: string;
  /** Whether to keep trying when the first attempt is refused. */
  readonly persistent?: boolean;
  readonly log: Log;
}

/** A rival waits this long after a renewal, and the leader stops well before: the gap is for writes on their way. */
const LEASE_DURATION = 15_000;
const RENEW_DEADLINE = 10_000;
const RETRY_PERIOD = 2000;

/** Competes for a Lease. It compares no clocks: each replica times the Lease from when it saw it change. */
export class Elector {
  readonly #store: Pick<LeaseStore, "named" | "read" | "write">;
  readonly #options: ElectorOptions;
  readonly #resigned = new AbortController();
  #changed: (leading: boolean) => void = () => {};
  #lease: Lease | undefined;
  /** The Lease's last contents, and when a rival's hold on it ends, by the monotonic clock. */
  #seen = { contents: "", expiresAt: 0 };
  /** When our last renewal was sent, while we lead. The monotonic clock stands still in a suspended machine. */
  #renewed: { readonly monotonic: number; readonly wall: number } | undefined;
  #deadline: ReturnType<typeof setTimeout> | undefined;
  #failing = false;
  #campaign: Promise<unknown> | undefined;

  constructor(store: Pick<LeaseStore, "named" | "read" | "write">, options: ElectorOptions) {
    this.#store = store;
    this.#options = options;
  }

  /** By the clocks and not by a timer, which may fire after other work when a paused process goes on. */
  get leading(): boolean {
    if (!this.#renewed) return false;
    return Math.max(performance.now() - this.#renewed.monotonic, Date.now() - this.#renewed.wall) < RENEW_DEADLINE;
  }

  /** The same server, to which nothing is written unless we lead. */
  fence(api: Api): Api {
    return intercepted(api, {
      request: (request) =>
        (request.method ?? "GET") === "GET" || this.leading
          ? api.request(request)
          : Promise.reject(new ApiError(0, "NotLeader", "this replica does not hold the Lease")),
    });
  }

  /** Resolves after the first attempt, and goes on until `resign`. */
  async start(changed: (leading: boolean) => void): Promise<void> {
    this.#changed = changed;
    const first = this.#attempt();
    this.#campaign = first.then(() => this.#keepTrying());
    const failure = await first;
    if (!this.#options.persistent && hasCode(failure, 403, 404)) {
      this.#resigned.abort();
      const advice = "grant get, create and update on leases there, or pass --leader-elect-namespace";
      throw new UserError(`cannot use the Lease ${keyOf(this.#store.named)}: ${messageOf(failure)}; ${advice}`);
    }
    if (!this.leading) this.#options.log.info({ ...this.#fields, holder: this.#lease?.holder }, "standing by");
  }

  /** Frees the Lease if it is ours. The caller has finished its writes. */
  async resign(): Promise<void> {
    this.#resigned.abort();
    await this.#campaign;
    if (!this.#renewed) return;
    clearTimeout(this.#deadline);
    this.#renewed = undefined;
    try {
      // A renewal whose reply was lost has left our copy behind.
      const lease = await this.#store.read();
      if (lease?.holder !== this.#options.identity) return;
      await this.#store.write(lease, "", 1000);
      this.#options.log.info(this.#fields, "released the Lease");
    } catch (error) {
      this.#options.log.warn({ ...this.#fields, error: messageOf(error) }, "cannot release the Lease; it will expire");
    }
  }

  get #fields(): Record<string, string> {
    return { lease: keyOf(this.#store.named), identity: this.#options.identity };
  }

  async #keepTrying(): Promise<void> {
    const { signal } = this.#resigned;
    while (!signal.aborted) {
      const left = this.#seen.expiresAt - performance.now();
      await sleep(left > 0 ? Math.min(Math.ceil(left), RETRY_PERIOD) : RETRY_PERIOD, signal);
      if (!signal.aborted) await this.#attempt();
    }
  }

  /** Renews, takes or looks at the Lease. Gives the failure, if there was one. */
  async #attempt(): Promise<unknown> {
    try {
      const renewed = this.#lease?.holder === this.#options.identity && (await this.#claim());
      if (!renewed && (await this.#isFree())) await this.#claim();
      this.#failing = false;
      return undefined;
    } catch (error) {
      const fields = { ...this.#fields, error: messageOf(error) };
      if (!this.#failing) this.#options.log.warn(fields, "cannot use the Lease; retrying");
      this.#failing = true;
      return error;
    }
  }

  async #isFree(): Promise<boolean> {
    const lease = (this.#lease = await this.#store.read());
    const contents = JSON.stringify(lease?.object.spec ?? null);
    const now = performance.now();
    if (lease && lease.holder !== "" && lease.holder !== this.#options.identity) {
      this.#stepDown("another replica holds the Lease");
      if (contents !== this.#seen.contents)
        this.#seen = { contents, expiresAt: now + (lease.duration || LEASE_DURATION) };
    } else if (lease) {
      this.#seen = { contents, expiresAt: 0 };
    } else if (contents !== this.#seen.contents && this.#seen.expiresAt > now) {
      // It was deleted under a rival, who may have renewed it since we looked, and does not know yet.
      this.#seen = { contents, expiresAt: now + LEASE_DURATION };
    }
    return now >= this.#seen.expiresAt;
  }

  /** False if someone else wrote the Lease first. */
  async #claim(): Promise<boolean> {
    const sent = { monotonic: performance.now(), wall: Date.now() };
    try {
      this.#lease = await this.#store.write(this.#lease, this.#options.identity, LEASE_DURATION);
    } catch (error) {
      if (hasCode(error, 409) || (this.#lease && hasCode(error, 404))) return false;
      throw error;
    }
    // After a lapse, another replica may have written in between.
    if (!this.leading) this.#stepDown("the Lease was not renewed in time");
    const gained = !this.#renewed;
    this.#renewed = sent;
    clearTimeout(this.#deadline);
    const left = sent.monotonic + RENEW_DEADLINE - performance.now();
    this.#deadline = setTimeout(() => this.#stepDown("the Lease was not renewed in time"), Math.max(left, 0));
    if (gained) {
      this.#options.log.info(this.#fields, "leading");
      this.#changed(true);
    }
    return true;
  }

  #stepDown(cause: string): void {
    if (!this.#renewed) return;
    this.#renewed = undefined;
    clearTimeout(this.#deadline);
    this.#options.log.warn({ ...this.#fields, cause }, "no longer leading");
    this.#changed(false);
  }
}
