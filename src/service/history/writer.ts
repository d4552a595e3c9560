import type { SyncSession } from "../../engine/sync-session.ts";
import { fold, type Step } from "../../history/fold.ts";
import { isSameRollout, type Observation } from "../../history/observation.ts";
import { isEnding, type History } from "../../history/record.ts";
import { replay } from "../../history/replay.ts";
import { getRecord, historyFor, isNotFound, objectFor, putRecord } from "../../history/store.ts";
import type { ObjectReference } from "../../configsync/reference.ts";
import type { Api } from "../../kube/api.ts";
import { isNoNewer } from "../../kube/cache/sequence.ts";
import { hasCode, isTooLarge } from "../../kube/errors.ts";
import { keyOf } from "../../kube/resource.ts";
import type { QueueHandle, Work, WorkQueue } from "../../kube/runtime/workqueue.ts";
import type { WriteCircuitBreaker } from "../../kube/write-circuit-breaker.ts";
import type { Sync } from "../../stabilizing/sync.ts";
import { monotonicNow } from "../../util/clock.ts";
import { messageOf } from "../../util/errors.ts";
import type { Log } from "../../util/log.ts";
import { HistoryAccess } from "./access.ts";
import type { Amendment, ExtensionFactory, RecordExtension, RecordWriter } from "./extension.ts";
import type { HistoryOutage } from "./outage.ts";

/** What the writers of one controller share. */
export interface WriterContext {
  readonly api: Api;
  readonly log: Log;
  readonly queue: WorkQueue;
  readonly access: HistoryAccess;
  readonly outage: HistoryOutage;
  readonly extension: ExtensionFactory | undefined;
  /** Set after a start, while more urgent writes go first. */
  heldUntil(): Promise<void> | undefined;
  /** Undefined while we are not the leader. */
  leadershipSignal(): AbortSignal | undefined;
  /** History has been refused, and works now. */
  regained(): void;
}

/** A rollout may have this many writes at once, and earns one back in each `REFILL`. Its start and its outcome are free. */
const BURST = 6;
const REFILL = 10_000;
/** The most observations that wait for a write. The oldest are dropped, and later replayed or marked as a gap. */
const LONGEST_BACKLOG = 200;
/** Conflicts in a row that are retried at once. */
const EAGER_RETRIES = 3;

interface Waiting {
  readonly observation: Observation;
  /** Set if other conditions may have been published before it, and after this version of the sync. */
  readonly unseenAfter: string | undefined;
}

/** For `unseenAfter`: whichever version the record has got to. */
const LAST_RECORDED = "";

/** Writes one sync's observations to its record. Each reconcile reads the record, and so repeats nothing that is there. */
export class HistoryWriter implements Work, RecordWriter {
  readonly namespace: string;
  readonly priority = 0;
  readonly #context: WriterContext;
  readonly #session: SyncSession;
  readonly #objects: () => readonly ObjectReference[];
  readonly #key: string;
  readonly #handle: QueueHandle;
  readonly #extension: RecordExtension | undefined;
  /** Tells a write in flight that the record has become another process's. */
  #interruptions = 0;
  #backlog: Waiting[] = [];
  /** For the next observation. */
  #unseenAfter: string | undefined = LAST_RECORDED;
  #last: Observation | undefined;
  #ended = false;
  /** The observation that is not to wait for the rate limit, until it is written. */
  #urgent: Observation | undefined;
  /** When a rollout last began or got its outcome. */
  #urgentAt = -Infinity;
  /** When the rate limit's bucket will be full again. */
  #fullAt = 0;
  #conflicts = 0;
  #failing = false;

  /** `objects` gives the sync's inventory. */
  constructor(context: WriterContext, session: SyncSession, objects: () => readonly ObjectReference[]) {
    this.namespace = session.reference.namespace;
    this.#context = context;
    this.#session = session;
    this.#objects = objects;
    this.#key = `RolloutHistory/${keyOf(session.reference)}`;
    this.#handle = context.queue.register(this.#key, this);
    this.#extension = context.extension?.(session, this);
  }

  add(observation: Observation): void {
    const begins = !this.#last || !isSameRollout(this.#last, observation);
    if (begins) [this.#ended, this.#fullAt] = [false, 0];
    if (begins || (!this.#ended && isEnding(observation.reason))) {
      [this.#urgent, this.#urgentAt] = [observation, monotonicNow()];
    }
    this.#ended ||= isEnding(observation.reason);
    this.#last = observation;
    this.#backlog.push({ observation, unseenAfter: this.#unseenAfter });
    this.#unseenAfter = undefined;
    this.#keepNewest(LONGEST_BACKLOG);
    this.#handle.enqueue();
  }

  /** Says that the conditions after this version of the sync may not all have been observed. */
  lostTrackAfter(resourceVersion: string): void {
    this.#unseenAfter ??= resourceVersion;
  }

  /** Forgets what has not been written, since another process is the one to record it now. */
  interrupt(): void {
    [this.#backlog, this.#unseenAfter, this.#last] = [[], LAST_RECORDED, undefined];
    this.#interruptions++;
    this.#extension?.interrupt();
  }

  enqueue(): void {
    this.#handle.enqueue();
  }

  /** Writes what is waiting, whatever the rate limit says. */
  flush(): void {
    this.#urgent = this.#backlog.at(-1)?.observation;
    if (this.#urgent) this.#handle.enqueue();
  }

  close(deleted: boolean): void {
    this.#handle.cancel();
    this.#interruptions++;
    this.#extension?.close(deleted);
  }

  async reconcile(): Promise<number> {
    const { access, log, outage } = this.#context;
    const held = this.#context.heldUntil();
    if (held) await held;
    const [leadership, { sync }, now] = [this.#context.leadershipSignal(), this.#session, monotonicNow()];
    const amends = this.#extension?.hasChanges ?? false;
    if (!leadership || !sync || (this.#backlog.length === 0 && !amends)) return Infinity;
    const refusal = access.refusalIn(this.namespace);
    if (refusal) this.#extension?.failed();
    // With notifications, what is forgotten here would never be sent.
    if (refusal && refusal.at >= this.#urgentAt && !this.#extension) this.#keepNewest(1);
    const limitedUntil = this.#urgent ? now : this.#fullAt - (BURST - 1) * REFILL;
    const retryAt = refusal ? HistoryAccess.retryAt(refusal, this.#urgentAt) : now;
    const allowedAt = Math.max(amends ? now : limitedUntil, retryAt);
    if (now < allowedAt) return allowedAt;
    const nextTurn = this.#breaker?.enter(now);
    if (nextTurn !== undefined) return nextTurn;

    // A write for the extension does not let conditions past their rate limit.
    const isLimited = now < limitedUntil;
    const [batch, interruptions] = [isLimited ? [] : [...this.#backlog], this.#interruptions];
    let history: History | undefined;
    try {
      history = await this.#write(sync, batch, this.#extension?.amendment(sync), leadership);
    } catch (error) {
      if (leadership.aborted) return Infinity;
      if (access.refused(this.namespace, error, now)) return 0;
      if ((hasCode(error, 409) || isNotFound(error)) && ++this.#conflicts <= EAGER_RETRIES) return 0;
      if (!hasCode(error, 400, 422) && !isTooLarge(error) && !(error instanceof RangeError)) throw error;
      // What someone has put in the record makes it unwritable, so only the next transition is worth another attempt.
      this.failed(error);
      return Infinity;
    }
    outage.ended();
    if (access.allowed(this.namespace)) this.#context.regained();
    if (this.#failing) log.info({ key: this.#key }, "history written again");
    [this.#conflicts, this.#failing] = [0, false];
    const written = new Set(batch.map(({ observation }) => observation));
    if (this.#urgent && written.has(this.#urgent)) this.#urgent = undefined;
    this.#backlog = this.#backlog.filter(({ observation }) => !written.has(observation));
    if (history && interruptions === this.#interruptions) this.#extension?.stored(history);
    return isLimited ? limitedUntil : Infinity;
  }

  failed(error: unknown): void {
    const { log, outage } = this.#context;
    this.#extension?.failed();
    this.#breaker?.failed(error, monotonicNow());
    if (this.#failing || !outage.shouldLog(error)) return;
    log.warn({ key: this.#key, error: messageOf(error) }, "cannot write history");
    this.#failing = true;
  }

  get #breaker(): WriteCircuitBreaker | undefined {
    const { informer } = this.#session;
    return informer && this.#context.outage.breakerFor(informer.health);
  }

  #keepNewest(count: number): void {
    if (this.#backlog.length <= count) return;
    const kept = this.#backlog.slice(-count);
    this.#backlog = kept.map((waiting, index) => (index === 0 ? { ...waiting, unseenAfter: LAST_RECORDED } : waiting));
  }

  /** Gives what the record holds afterwards, unless it has gone with its sync. */
  async #write(
    sync: Sync,
    batch: readonly Waiting[],
    amend: Amendment | undefined,
    signal: AbortSignal,
  ): Promise<History | undefined> {
    const { api, log } = this.#context;
    const stored = await getRecord(api, sync, signal);
    // The garbage collector may have deleted it already, as a step in deleting the sync.
    if (!stored && sync.deleting) return undefined;
    const before = await this.#withPlausibleVersion(historyFor(sync, stored));
    let after = before;
    const steps: Step[] = [];
    for (const waiting of batch) {
      for (const observation of await this.#withUnseen(sync, after, waiting, signal)) {
        const step = { before: after, observation, after: fold(after, observation) };
        steps.push(step);
        after = step.after;
      }
    }
    if (after !== before && !this.#urgent) this.#fullAt = Math.max(this.#fullAt, monotonicNow()) + REFILL;
    after = amend?.(after, steps) ?? after;
    if (after === before) return after;
    await putRecord(api, objectFor(sync, stored, after), signal);
    log.debug({ key: this.#key }, "history written");
    return after;
  }

  /** A version that the sync has not reached comes from an edit or a restore, and would hide every later condition. */
  async #withPlausibleVersion(history: History): Promise<History> {
    const { informer, reference } = this.#session;
    const version = history.observedResourceVersion;
    const isReached = (): boolean => isNoNewer(version, this.#session.sync?.resourceVersion ?? "");
    if (version !== "" && !isReached()) await informer?.readLive(reference);
    return isReached() ? history : { ...history, observedResourceVersion: "" };
  }

  /** An observation, after the conditions that were published unseen before it, or else after a gap. */
  async #withUnseen(
    sync: Sync,
    { rollouts: [newest], observedResourceVersion }: History,
    { observation, unseenAfter }: Waiting,
    signal: AbortSignal,
  ): Promise<readonly Observation[]> {
    const { resourceVersion: upTo, unwatchedUntil, reason, time } = observation;
    const isBlank = !newest && observedResourceVersion === "";
    if (unseenAfter === undefined || isBlank || isNoNewer(upTo, observedResourceVersion)) return [observation];
    const last = newest && isSameRollout(newest, observation) ? newest.transitions.at(-1) : undefined;
    if (last?.reason === reason && last.time === time) return [observation];

    const after = isNoNewer(observedResourceVersion, unseenAfter) ? unseenAfter : observedResourceVersion;
    const unseen = after ? await replay(this.#context.api, sync, { after, upTo }, this.#objects(), signal) : undefined;
    if (!unseen) return [{ ...observation, unwatchedUntil: unwatchedUntil ?? time }];
    // Our own observation of a version has more detail than its message does.
    return [...unseen.filter(({ resourceVersion }) => resourceVersion !== upTo), { ...observation, first: true }];
  }
}
