import { messageOf, UserError } from "../../../util/errors.ts";
import type { Log } from "../../../util/log.ts";
import { sleep } from "../../../util/timers.ts";
import type { Api } from "../../api.ts";
import { ApiError, hasCode } from "../../errors.ts";
import { intercepted } from "../../intercepted.ts";
import { keyOf } from "../../resource.ts";
import type { Lease, LeaseStore } from "./lease.ts";

export interface ElectorOptions {
  readonly identity: string;
  /** Whether to keep trying when the first attempt is refused. */
  readonly persistent?: boolean;
  readonly log: Log;
}

/**
 * client-go's usual timings. A standby waits LEASE_DURATION after the last renewal, and the leader stops writing at
 * RENEW_DEADLINE. The gap lets writes in flight finish.
 */
const LEASE_DURATION = 15_000;
const RENEW_DEADLINE = 10_000;
const RETRY_PERIOD = 2000;

/**
 * Leader election on a Lease. As in client-go, clock skew does not matter: each replica measures expiry from when it
 * saw the Lease change, not from `renewTime`.
 */
export class Elector {
  readonly #store: Pick<LeaseStore, "named" | "read" | "write">;
  readonly #options: ElectorOptions;
  readonly #resigned = new AbortController();
  #changed: (leading: boolean) => void = () => {};
  #lease: Lease | undefined;
  /** The Lease's spec as last observed, and when another replica's hold on it expires, on the monotonic clock. */
  #observed = { contents: "", expiresAt: 0 };
  /**
   * When our last renewal was sent; undefined unless we lead. It is kept on both clocks, because the monotonic one
   * stops while a machine is suspended.
   */
  #renewed: { readonly monotonic: number; readonly wall: number } | undefined;
  #deadline: ReturnType<typeof setTimeout> | undefined;
  #failing = false;
  #loop: Promise<unknown> | undefined;

  constructor(store: Pick<LeaseStore, "named" | "read" | "write">, options: ElectorOptions) {
    this.#store = store;
    this.#options = options;
  }

  /** Reads the clocks instead of relying on the deadline timer, which may fire late when a paused process resumes. */
  get leading(): boolean {
    if (!this.#renewed) return false;
    return Math.max(performance.now() - this.#renewed.monotonic, Date.now() - this.#renewed.wall) < RENEW_DEADLINE;
  }

  /** Wraps an `Api` so that it rejects writes unless this replica is the leader. */
  fence(api: Api): Api {
    return intercepted(api, {
      request: (request) =>
        (request.method ?? "GET") === "GET" || this.leading
          ? api.request(request)
          : Promise.reject(new ApiError(0, "NotLeader", "this replica does not hold the Lease")),
    });
  }

  /** Resolves after the first attempt to acquire the Lease, and keeps trying or renewing until `resign`. */
  async start(changed: (leading: boolean) => void): Promise<void> {
    this.#changed = changed;
    const first = this.#attempt();
    this.#loop = first.then(() => this.#keepTrying());
    const failure = await first;
    if (!this.#options.persistent && hasCode(failure, 403, 404)) {
      this.#resigned.abort();
      const advice = "grant get, create and update on leases there, or pass --leader-elect-namespace";
      throw new UserError(`cannot use the Lease ${keyOf(this.#store.named)}: ${messageOf(failure)}; ${advice}`);
    }
    if (!this.leading) this.#options.log.info({ ...this.#fields, holder: this.#lease?.holder }, "standing by");
  }

  /** Releases the Lease if we hold it. The caller must have finished its writes. */
  async resign(): Promise<void> {
    this.#resigned.abort();
    await this.#loop;
    if (!this.#renewed) return;
    clearTimeout(this.#deadline);
    this.#renewed = undefined;
    try {
      // Read it again: our copy is stale if the response to a renewal was lost.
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
      const left = this.#observed.expiresAt - performance.now();
      await sleep(left > 0 ? Math.min(Math.ceil(left), RETRY_PERIOD) : RETRY_PERIOD, signal);
      if (!signal.aborted) await this.#attempt();
    }
  }

  /** Tries once to renew or acquire the Lease. Returns the error, if there was one. */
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
      if (contents !== this.#observed.contents)
        this.#observed = { contents, expiresAt: now + (lease.duration || LEASE_DURATION) };
    } else if (lease) {
      this.#observed = { contents, expiresAt: 0 };
    } else if (contents !== this.#observed.contents && this.#observed.expiresAt > now) {
      // Deleted while another replica held it. That replica may have just renewed it, so wait a full duration.
      this.#observed = { contents, expiresAt: now + LEASE_DURATION };
    }
    return now >= this.#observed.expiresAt;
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
    // If the renew deadline has passed, another replica may have led in the meantime.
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
