import { filter, Subject, Subscription, type Observable } from "rxjs";
import type { Engine, Transition } from "../engine/engine.ts";
import type { SyncChange, SyncSession } from "../engine/sync-session.ts";
import type { Informer } from "../kube/cache/informer.ts";
import type { Sync } from "../stabilizing/sync.ts";
import { ConditionWritePolicy, type SentCondition } from "../stabilizing/write-policy.ts";
import { StatusReconciler, type ReconcilerContext } from "./reconciler.ts";

interface SyncWriter {
  readonly policy: ConditionWritePolicy;
  readonly reconciler: StatusReconciler<Sync>;
}

export interface SentEvent {
  readonly session: SyncSession;
  readonly sent: SentCondition;
}

/** Writes each sync's status, as the engine gives it, to its Stabilizing condition. */
export class ConditionController {
  /** The transitions that this process wrote. Another replica's, a sidecar's and edits by hand are left out. */
  readonly ownTransitions$: Observable<Transition>;
  readonly #engine: Engine;
  readonly #context: ReconcilerContext;
  readonly #sidecar: boolean;
  readonly #writers = new Map<SyncSession, SyncWriter>();
  readonly #sent = new Subject<SentEvent>();
  readonly #subscriptions = new Subscription();

  constructor(engine: Engine, context: ReconcilerContext, sidecar: boolean) {
    this.#engine = engine;
    this.#context = context;
    this.#sidecar = sidecar;
    this.ownTransitions$ = engine.transitions$.pipe(
      filter(({ session, before, after }) => this.#writers.get(session)?.policy.wrote(before, after) === true),
    );
    this.#subscriptions.add(engine.syncChanges$.subscribe((change) => this.#syncChanged(change)));
    this.#subscriptions.add(
      engine.statuses$.subscribe(({ session }) => this.#writers.get(session)?.reconciler.enqueue()),
    );
    this.#subscriptions.add(this.ownTransitions$.subscribe((transition) => this.#logTransition(transition)));
  }

  /** Each condition, just before its patch is sent. */
  get sent$(): Observable<SentEvent> {
    return this.#sent;
  }

  /** Whether a sidecar writes this sync, and so its group too. */
  defersToSidecar(session: SyncSession): boolean {
    return session.sync !== undefined && this.#writers.get(session)?.policy.defersTo(session.sync) === true;
  }

  /** Call it on becoming the leader. What the last leader wrote is accepted as our own. */
  takeOver(): void {
    this.#context.firstConditions.expect(Array.from(this.#writers.values(), ({ reconciler }) => reconciler));
    for (const { policy, reconciler } of this.#writers.values()) {
      policy.trustStored();
      reconciler.enqueue();
    }
  }

  stop(): void {
    this.#subscriptions.unsubscribe();
    for (const session of this.#writers.keys()) this.#close(session);
  }

  #syncChanged({ open, closed }: SyncChange): void {
    for (const session of closed) this.#close(session);
    for (const session of open) {
      if (session.informer && !this.#writers.has(session)) this.#open(session, session.informer);
      // On a standby, each change of the condition is the leader's write, and must not be taken for an edit.
      if (!this.#context.leadershipSignal()) this.#writers.get(session)?.policy.trustStored();
    }
  }

  #open(session: SyncSession, informer: Informer<Sync>): void {
    const policy = new ConditionWritePolicy(this.#sidecar, this.#context.log, this.#engine.clock.now(), (sent) =>
      this.#sent.next({ session, sent }),
    );
    const reconciler = new StatusReconciler(this.#context, {
      named: session.reference,
      informer,
      policy,
      plan: (sync, schema, now) => policy.plan(sync, this.#engine.currentEvaluation(session, now), schema, now),
      priority: 1,
    });
    this.#writers.set(session, { policy, reconciler });
    this.#engine.startEvaluating(session, () => session.sync && policy.previousCondition(session.sync));
  }

  #close(session: SyncSession): void {
    this.#writers.get(session)?.reconciler.close();
    this.#writers.delete(session);
  }

  #logTransition({ before, after }: Transition): void {
    const { kind, namespace, name } = after;
    const { reason, commit } = after.stabilizing ?? {};
    if (reason === before.stabilizing?.reason && commit === before.stabilizing?.commit) return;
    this.#context.log.info({ kind, namespace, name, reason, commit }, "condition changed");
  }
}
