import { Backoff, DELAYS } from "../../util/backoff.ts";
import { monotonicNow, type Clock } from "../../util/clock.ts";
import type { Log } from "../../util/log.ts";
import { ResettableTimer, STOPPED } from "../../util/timers.ts";
import { isGitHost, type Destination } from "../destination.ts";
import { dueTimeOf, isFinal } from "../outbox.ts";
import type { Receipt, Settlement } from "../plan/settle.ts";
import { receiverFor } from "../receivers/by-type.ts";
import type { Batch, Notification, Receiver } from "../receivers/receiver.ts";
import { runAttempt, type Report } from "./attempt.ts";
import type { Network } from "./network.ts";
import { RateLimiter } from "./rate-limiter.ts";

/** One sync's outbox. */
export interface Sender {
  /** It must offer the destination nothing more until the record has these, unless they are failures. */
  record(receipts: readonly Receipt[]): void;
}

export interface DispatcherContext {
  readonly network: Network;
  /** The API server's. */
  readonly clock: Clock;
  readonly log: Log;
  /** False once the Lease may have run out, which can be before anything has been told to stop. */
  leading(): boolean;
  attempted(destination: string, result: Report["result"], notifications: number): void;
}

/** One sync's deliveries to this destination, which go in order. */
interface Line {
  readonly sender: Sender;
  waiting: Batch;
  readonly backoff: Backoff;
  retryAt: number;
}

/** A notification, and who is to record what became of it. */
interface Item {
  readonly line: Line;
  readonly notification: Notification;
}

/** More than this many, and a chat gets a digest. */
const SINGLE_MESSAGES = 3;
/** A pending mark that has waited this long is not worth a request, if the commit's result is known by now. */
const STALE_PENDING = 5000;
/** A delivery that still fails after this long is dropped, so that it does not hold up the later ones for ever. */
const GIVE_UP_AFTER = 3 * 86_400_000;
const LONGEST_PAUSE = 86_400_000;
const LEASE_RECHECK = 1000;

/** Sends to one destination, within its rate limits. Each destination has its own, so none can delay another. */
export class Dispatcher {
  readonly #context: DispatcherContext;
  #destination: Destination;
  #receiver: Receiver;
  /** In the order of their turns. */
  readonly #lines = new Map<Sender, Line>();
  readonly #busy = new Set<Sender>();
  readonly #inFlight = new Set<Promise<void>>();
  readonly #limiter = new RateLimiter();
  readonly #timer = new ResettableTimer(() => this.#dispatch());
  #interruption = new AbortController();
  /** The syncs whose deliveries have failed since the receiver last answered. */
  readonly #failing = new Set<Sender>();
  readonly #backoff = new Backoff(DELAYS.delivery);
  #pausedUntil = 0;
  #stopped = false;

  constructor(context: DispatcherContext, destination: Destination, cluster: string) {
    this.#context = context;
    this.#destination = destination;
    this.#receiver = receiverFor(destination, cluster);
  }

  /** Its place in the rate limits and its back-off stay as they are. */
  configure(destination: Destination, cluster: string): void {
    this.#destination = destination;
    this.#receiver = receiverFor(destination, cluster);
  }

  /** Replaces what a sync has waiting. */
  offer(sender: Sender, [first, ...others]: readonly Notification[]): void {
    if (!first) return void this.#lines.delete(sender);
    const line = this.#lines.get(sender);
    if (line) line.waiting = [first, ...others];
    else
      this.#lines.set(sender, {
        sender,
        waiting: [first, ...others],
        backoff: new Backoff(DELAYS.delivery),
        retryAt: 0,
      });
    this.#timer.setNoLaterThan(monotonicNow());
  }

  /** Cancels the requests in flight. */
  interrupt(): void {
    this.#interruption.abort(STOPPED);
    this.#interruption = new AbortController();
  }

  /** Starts no more requests, and resolves when those in flight have ended. */
  async stop(): Promise<void> {
    this.#stopped = true;
    this.#timer.cancel();
    await Promise.all(this.#inFlight);
  }

  #dispatch(): void {
    while (!this.#stopped && this.#limiter.inFlight < this.#receiver.concurrency) {
      const now = monotonicNow();
      const idle = [...this.#lines.values()].filter(({ sender }) => !this.#busy.has(sender));
      const ready = idle.filter(({ retryAt }) => retryAt <= now).sort((a, b) => rankOf(a) - rankOf(b));
      const [first] = ready;
      const nextRetry = idle.reduce((time, { retryAt }) => (retryAt > now ? Math.min(time, retryAt) : time), Infinity);
      if (!first) return this.#timer.set(nextRetry);
      const allowedAt = Math.max(this.#pausedUntil, this.#limiter.nextAt(this.#receiver.limits, hasEnding(first)));
      if (allowedAt > now) return this.#timer.set(Math.min(allowedAt, nextRetry));
      if (!this.#context.leading()) return this.#timer.set(now + LEASE_RECHECK);
      const sending = this.#send(first, ready).finally(() => this.#inFlight.delete(sending));
      this.#inFlight.add(sending);
    }
  }

  /** What the next request carries, and what it makes needless. */
  #choose(first: Line, ready: readonly Line[]): { sent: [Item, ...Item[]]; skipped: Item[] } {
    const [head, next] = first.waiting;
    const item = { line: first, notification: head };
    if (next && this.#isStalePending(head, next))
      return { sent: [{ line: first, notification: next }], skipped: [item] };
    if (!this.#receiver.digestSize) return { sent: [item], skipped: [] };
    const all = ready.flatMap((line) => line.waiting.map((notification) => ({ line, notification })));
    const size = all.length > SINGLE_MESSAGES ? this.#receiver.digestSize(all.map((each) => each.notification)) : 1;
    return { sent: [item, ...all.slice(1, size)], skipped: [] };
  }

  #isStalePending({ notice, delivery }: Notification, next: Notification): boolean {
    const isReplaced = !isFinal(notice) && isFinal(next.notice) && next.notice.commit === notice.commit;
    const waited = this.#context.clock.now() - dueTimeOf(notice, delivery);
    return isGitHost(this.#destination) && isReplaced && waited > STALE_PENDING;
  }

  async #send(first: Line, ready: readonly Line[]): Promise<void> {
    const { network, clock } = this.#context;
    const [receiver, { signal }] = [this.#receiver, this.#interruption];
    const { sent, skipped } = this.#choose(first, ready);
    const lines = new Set(sent.map(({ line }) => line));
    for (const { sender } of lines) this.#busy.add(sender);
    this.#limiter.started();
    const batch: Batch = [sent[0].notification, ...sent.slice(1).map(({ notification }) => notification)];
    const context = { destination: this.#destination, network, now: clock.now(), signal };
    const report = await runAttempt(context, (attempt) => receiver.send(batch, attempt));
    this.#limiter.ended(receiver.limits, monotonicNow());
    if (!signal.aborted || report.result !== "failed") {
      this.#context.attempted(this.#destination.name, report.result, sent.length);
      this.#log(report, batch);
      this.#backOff(report, lines);
      this.#record(report, lines, sent, skipped);
    }
    for (const { sender } of lines) this.#busy.delete(sender);
    this.#dispatch();
  }

  /** An outage gets one line when it begins and one when it ends, however many syncs it affects. */
  #log({ result, explanation: answer }: Report, [{ sync, notice }]: Batch): void {
    const { log } = this.#context;
    const { name: destination } = this.#destination;
    const fields = { destination, key: `${sync.kind}/${sync.namespace}/${sync.name}`, id: notice.id, answer };
    const wasFailing = this.#failing.size > 0;
    if (result === "failed")
      return log[wasFailing ? "debug" : "warn"](fields, "cannot deliver a notification; retrying");
    if (wasFailing) log.info({ destination }, "the destination answers again");
    if (result === "refused") log.warn(fields, "notification refused");
    else log.debug({ ...fields, reason: notice.reason }, "notification delivered");
  }

  /**
   * Each sync backs off on its own. The whole destination does too, but only one step further for each sync that has
   * failed, so that an outage is not met with a retry for every sync, and one bad repository does not stop the others.
   */
  #backOff({ result, pause = 0 }: Report, lines: ReadonlySet<Line>): void {
    const now = monotonicNow();
    let shared = 0;
    if (result === "failed") {
      for (const line of lines) {
        line.retryAt = now + line.backoff.next();
        this.#failing.add(line.sender);
      }
      if (this.#failing.size > 1) shared = this.#backoff.nextWithin(this.#failing.size - 1);
    } else {
      for (const { backoff } of lines) backoff.reset();
      this.#failing.clear();
      this.#backoff.reset();
    }
    this.#pausedUntil = Math.max(this.#pausedUntil, now + shared, now + Math.min(pause, LONGEST_PAUSE));
  }

  #record(
    { result, summary }: Report,
    lines: ReadonlySet<Line>,
    sent: readonly Item[],
    skipped: readonly Item[],
  ): void {
    const time = this.#context.clock.now();
    const settlementOf = (item: Item): Omit<Settlement, "time"> => {
      const { notice, delivery } = item.notification;
      if (skipped.includes(item)) return { state: "coalesced", detail: "the result was known by then" };
      if (result !== "failed") return { state: result, detail: summary };
      const givesUp = time - dueTimeOf(notice, delivery) > GIVE_UP_AFTER;
      return givesUp
        ? { state: "dropped", detail: `${summary} for three days` }
        : { state: "waiting", detail: summary };
    };
    for (const line of lines) {
      const items = [...skipped, ...sent].filter((item) => item.line === line);
      const common = { destination: this.#destination.name, time };
      line.sender.record(items.map((item) => ({ ...common, id: item.notification.notice.id, ...settlementOf(item) })));
    }
  }
}

function hasEnding({ waiting }: Line): boolean {
  return waiting.some(({ notice }) => isFinal(notice));
}

/** Endings go first. Then come the syncs that have failed least, so that one which always fails is tried last. */
function rankOf(line: Line): number {
  return (hasEnding(line) ? 0 : 1e9) + line.backoff.failures;
}
