import { distinctUntilChanged, map, merge, of, Subscription, switchMap, timer, type Observable } from "rxjs";
import { kindIn } from "../../configsync/names.ts";
import type { Engine, Transition } from "../../engine/engine.ts";
import type { SyncChange, SyncSession } from "../../engine/sync-session.ts";
import type { Observation } from "../../history/observation.ts";
import type { Api } from "../../kube/api.ts";
import type { Informer } from "../../kube/cache/informer.ts";
import { WorkQueue } from "../../kube/runtime/workqueue.ts";
import type { Sync } from "../../stabilizing/sync.ts";
import type { Log } from "../../util/log.ts";
import type { Controller } from "../controller.ts";
import { HistoryAccess } from "./access.ts";
import type { ExtensionFactory } from "./extension.ts";
import { SyncObserver } from "./observer.ts";
import { HistoryOutage } from "./outage.ts";
import { HistoryWriter, type WriterContext } from "./writer.ts";

/** The queue is not that of the conditions, so that no record can hold one up. */
const CONCURRENCY = 4;
/** A watch of syncs that is broken for this long leaves a gap. */
const SHORTEST_GAP = 5000;

interface Recording {
  readonly observer: SyncObserver;
  readonly writer: HistoryWriter;
}

export interface RecorderOptions {
  readonly log: Log;
  readonly sidecar: boolean;
  /** Set in a shard. */
  readonly selector?: string;
  readonly extension?: ExtensionFactory;
}

/** Keeps a RolloutHistory for each sync of a controller, while it leads. */
export class HistoryRecorder {
  readonly #engine: Engine;
  readonly #sidecar: boolean;
  readonly #isShard: boolean;
  readonly #context: WriterContext;
  readonly #recordings = new Map<SyncSession, Recording>();
  readonly #subscriptions = new Subscription();
  #leadership: AbortController | undefined;

  constructor(api: Api, controller: Controller, { log, sidecar, selector, extension }: RecorderOptions) {
    const engine = (this.#engine = controller.engine);
    this.#sidecar = sidecar;
    this.#isShard = selector !== undefined;
    this.#context = {
      api,
      log,
      queue: new WorkQueue(CONCURRENCY),
      extension,
      access: new HistoryAccess(log, extension !== undefined),
      outage: new HistoryOutage(),
      // Notifications are sent from the record, so with them it waits only for the conditions.
      heldUntil: () => (extension ? controller.firstConditions : controller.firstStatuses),
      leadershipSignal: () => this.#leadership?.signal,
      regained: () => this.#recordings.forEach(({ writer }) => writer.flush()),
    };
    const observerOf = (session: SyncSession): SyncObserver | undefined => this.#recordings.get(session)?.observer;
    const subscriptions = [
      engine.syncChanges$.subscribe((change) => this.#syncChanged(change)),
      controller.sent$.subscribe(({ session, sent }) => observerOf(session)?.sending(sent)),
      engine.statuses$.subscribe(({ session, status }) =>
        this.#record(session, status && observerOf(session)?.evaluated(status)),
      ),
      engine.transitions$.subscribe((transition) => this.#transitioned(transition)),
      merge(...Array.from(engine.informers.syncs.values(), outagesOf)).subscribe(({ informer, broken }) => {
        for (const [session, { observer }] of this.#recordings) {
          if (session.informer === informer) observer[broken ? "watchBroken" : "watchRecovered"]();
        }
      }),
    ];
    for (const subscription of subscriptions) this.#subscriptions.add(subscription);
  }

  startWriting(): void {
    if (this.#leadership) return;
    this.#leadership = new AbortController();
    for (const [session, { observer }] of this.#recordings) this.#record(session, observer.takeOver());
  }

  /** Cancels the writes in flight. The next leader records what is left. */
  stopWriting(): void {
    this.#leadership?.abort();
    this.#leadership = undefined;
    for (const { writer } of this.#recordings.values()) writer.interrupt();
  }

  /** Resolves after one attempt to write all that is waiting. */
  async flush(): Promise<void> {
    // The second round takes what was added during a write that was in flight.
    for (let round = 0; round < 2; round++) {
      for (const { writer } of this.#recordings.values()) writer.flush();
      await this.#context.queue.drain();
    }
  }

  stop(): void {
    this.stopWriting();
    this.#subscriptions.unsubscribe();
    for (const session of this.#recordings.keys()) this.#close(session);
  }

  #syncChanged({ named, open, closed }: SyncChange): void {
    // A RootSync and a RepoSync of one name would share a record. Config Sync runs only the one that belongs there.
    const chosen = open.find(({ reference }) => reference.kind === kindIn(named.namespace)) ?? open[0];
    // To a shard, a sync that loses its label looks deleted too.
    for (const session of closed) this.#close(session, !this.#isShard || session.sync?.deleting);
    for (const session of open) if (session !== chosen) this.#close(session);
    if (!chosen || this.#recordings.has(chosen)) return;
    const observer = new SyncObserver(this.#engine, chosen, this.#leadership !== undefined);
    const writer = new HistoryWriter(this.#context, chosen, () => observer.objects);
    this.#recordings.set(chosen, { observer, writer });
    // A sync that arrives with a condition was another shard's until now.
    if (chosen.sync?.stabilizing && this.#leadership) this.#record(chosen, observer.takeOver());
  }

  #close(session: SyncSession, deleted = false): void {
    this.#recordings.get(session)?.writer.close(deleted);
    this.#recordings.delete(session);
  }

  #transitioned(transition: Transition): void {
    const { session, before, after } = transition;
    const { observer, writer } = this.#recordings.get(session) ?? {};
    // Our own patch is locked to the version before it. Another's may have come with a read that skipped versions.
    if (!observer?.wrote(after)) writer?.lostTrackAfter(before.resourceVersion);
    this.#record(session, observer?.transitioned(transition));
  }

  #record(session: SyncSession, observation: Observation | undefined): void {
    const writer = this.#recordings.get(session)?.writer;
    if (!observation || !writer || !this.#leadership) return;
    // A sidecar records its own conditions.
    if (!this.#sidecar && session.sync?.stabilizing?.trailer.sidecar) writer.interrupt();
    else writer.add(observation);
  }
}

/** Emits when a watch has been broken for long enough to leave a gap, and when it is live again. */
function outagesOf(informer: Informer<Sync>): Observable<{ informer: Informer<Sync>; broken: boolean }> {
  return informer.health$.pipe(
    map(() => informer.health.state === "broken" || informer.health.state === "blind"),
    distinctUntilChanged(),
    switchMap((broken) => (broken ? timer(SHORTEST_GAP) : of(0)).pipe(map(() => ({ informer, broken })))),
  );
}
