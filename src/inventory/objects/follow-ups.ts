import PQueue from "p-queue";
import type { Api } from "../../kube/api.ts";
import { hasCode } from "../../kube/errors.ts";
import { Backoff } from "../../util/backoff.ts";
import type { JsonObject } from "../../util/json.ts";
import { Alarm } from "../../util/timers.ts";
import { findCause } from "../causes/find-cause.ts";
import { ClaimBindings } from "./claim-bindings.ts";
import { rejudged, type Observation } from "./observation.ts";
import type { Slot } from "./slot.ts";

export interface FollowUpOptions {
  /** How long a workload may be InProgress before its Pods are read. Most rollouts need no explaining. */
  readonly causeDelay: number;
  /** Whether cluster-scoped objects are out of bounds. */
  readonly confined: boolean;
}

interface Inquiry {
  readonly alarm: Alarm;
  readonly backoff: Backoff;
  /** The object and spec that it is about. */
  readonly about: string;
  answered: boolean;
}

const LOOKUPS_PER_SECOND = 5;
/** After a refusal, that kind is left alone in that namespace for this long. */
const REFUSAL_LIFETIME = 600_000;

/** What happens to a verdict between versions of its object: time passes, a cause is found, a claim's class is known. */
export class FollowUps {
  readonly #api: Api;
  readonly #options: FollowUpOptions;
  readonly #bindings: ClaimBindings;
  readonly #clocks = new Map<Slot, Alarm>();
  readonly #inquiries = new Map<Slot, Inquiry>();
  readonly #refusedUntil = new Map<string, number>();
  readonly #lookups = new PQueue({ concurrency: 2, intervalCap: LOOKUPS_PER_SECOND, interval: 1000 });
  /** Claims that are known to wait for their first consumer, by uid. */
  readonly #waiting = new WeakMap<Slot, string>();

  constructor(api: Api, options: FollowUpOptions) {
    this.#api = api;
    this.#options = options;
    this.#bindings = new ClaimBindings(api, options.confined);
  }

  /** Whether the first look-up for this object's present trouble is still to come back. */
  isInquiring(slot: Slot): boolean {
    return this.#inquiries.get(slot)?.answered === false;
  }

  /** Starts and stops what a new observation calls for, and gives the observation to keep. */
  follow(slot: Slot, observation: Observation): Observation {
    const { next, ifFirstConsumer } = observation.judgement;
    if (ifFirstConsumer && this.#waiting.get(slot) === observation.uid) {
      return this.follow(slot, rejudged(observation, ifFirstConsumer.judgement));
    }
    this.#stopClock(slot);
    if (next) {
      const alarm = new Alarm(() => {
        if (Date.now() < next.at) alarm.set(next.at);
        else if (slot.last) slot.amend(this.follow(slot, rejudged(slot.last, next.judgement)));
      });
      alarm.set(next.at);
      this.#clocks.set(slot, alarm);
    }
    const about = ifFirstConsumer || observation.trouble?.workload ? observation.trouble?.spec : undefined;
    if (about !== this.#inquiries.get(slot)?.about) {
      this.#stopInquiry(slot);
      const urgent = ifFirstConsumer !== undefined || observation.judgement.status === "Failed";
      if (about) this.#startInquiry(slot, about, urgent ? 0 : this.#options.causeDelay);
    }
    return observation;
  }

  drop(slot: Slot): void {
    this.#stopClock(slot);
    this.#stopInquiry(slot);
  }

  #stopClock(slot: Slot): void {
    this.#clocks.get(slot)?.cancel();
    this.#clocks.delete(slot);
  }

  #stopInquiry(slot: Slot): void {
    this.#inquiries.get(slot)?.alarm.cancel();
    this.#inquiries.delete(slot);
  }

  #startInquiry(slot: Slot, about: string, delay: number): void {
    const alarm = new Alarm(() => {
      const ask = (): Promise<void> => this.#inquire(slot, inquiry);
      // A claim's verdict waits for its answer, which is nearly always cached.
      void (slot.last?.judgement.ifFirstConsumer && !inquiry.answered ? ask() : this.#lookups.add(ask));
    });
    // Pods change without their workload changing, so the question is asked again.
    const inquiry: Inquiry = { alarm, about, answered: false, backoff: new Backoff(2000, 30_000) };
    this.#inquiries.set(slot, inquiry);
    alarm.set(Date.now() + delay);
  }

  async #inquire(slot: Slot, inquiry: Inquiry): Promise<void> {
    const current = (): Observation | undefined => (this.#inquiries.get(slot) === inquiry ? slot.last : undefined);
    const asked = current();
    if (!asked) return;
    const amend = await this.#ask(slot, asked).catch(() => undefined);
    const observation = current();
    if (!observation) return;
    const first = !inquiry.answered;
    inquiry.answered = true;
    inquiry.alarm.set(Date.now() + inquiry.backoff.next());
    const changed = amend !== undefined && slot.set(amend(observation));
    if (changed || first) slot.notify(changed);
  }

  /** Looks, and gives the way to amend the object's latest observation with what it found. */
  async #ask(slot: Slot, asked: Observation): Promise<((latest: Observation) => Observation) | undefined> {
    const claim = asked.judgement.ifFirstConsumer;
    if (claim) {
      if (!(await this.#bindings.waitsForConsumer(claim.storageClass, slot.namespace, asked.uid))) return undefined;
      this.#waiting.set(slot, asked.uid);
      return (latest) => this.follow(slot, latest);
    }
    const workload = asked.trouble?.workload;
    if (!workload) return undefined;
    const cause = await findCause(workload, (path, query) => this.#list(path, query));
    // A looping Pod has moments in which nothing is wrong with it, so the last cause stands until there is another.
    return (latest) => (latest.trouble && cause ? { ...latest, trouble: { ...latest.trouble, cause } } : latest);
  }

  async #list(path: string, query: Record<string, string>): Promise<JsonObject> {
    if (Date.now() < (this.#refusedUntil.get(path) ?? 0)) throw new Error(`${path} was refused before`);
    this.#refusedUntil.delete(path);
    try {
      return await this.#api.request({ path, query, timeout: 10_000 });
    } catch (error) {
      if (hasCode(error, 403)) this.#refusedUntil.set(path, Date.now() + REFUSAL_LIFETIME);
      throw error;
    }
  }
}
