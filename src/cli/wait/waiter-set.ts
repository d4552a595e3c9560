import PQueue from "p-queue";
import { firstValueFrom, Subject, Subscription } from "rxjs";
import { kindIn, type SyncKind } from "../../configsync/names.ts";
import type { ClusterReports } from "../../engine/report/cluster-reports.ts";
import type { SyncReport } from "../../engine/report/sync-report.ts";
import type { Api } from "../../kube/api.ts";
import { keyOf, type NamespacedName } from "../../kube/resource.ts";
import { compareSyncs } from "../../reading/order.ts";
import type { Sync } from "../../stabilizing/sync.ts";
import { EXIT } from "../report/exit-codes.ts";
import type { Checkout } from "./checkout.ts";
import { RecordLookup } from "./record-lookup.ts";
import { SyncWaiter, type SyncWaiterOptions } from "./sync-waiter.ts";
import { canBeAwaited } from "./target.ts";

export interface WaiterSetOptions extends Pick<SyncWaiterOptions, "criteria" | "endsAt" | "readsRecordEarly"> {
  readonly checkout: Checkout | undefined;
  readonly onChange: (waiter: SyncWaiter) => void;
  /** Called for a sync that has left the watch before it had a result. */
  readonly onDrop: (waiter: SyncWaiter) => void;
}

/** A record may be 256 KiB, so only this many are read at a time. */
const HISTORY_READS = 8;

/** The waiters that share the watches of one context. */
export class WaiterSet {
  readonly #api: Api;
  readonly #watch: ClusterReports;
  readonly #options: WaiterSetOptions;
  readonly #waiters = new Map<string, SyncWaiter>();
  readonly #historyReads = new PQueue({ concurrency: HISTORY_READS });
  /** Emits when the wait may be over. */
  readonly #changed = new Subject<void>();
  readonly #subscriptions = new Subscription();

  constructor(api: Api, watch: ClusterReports, options: WaiterSetOptions) {
    this.#api = api;
    this.#watch = watch;
    this.#options = options;
    const evaluateAll = (): void => this.#waiters.forEach((waiter) => waiter.evaluate());
    this.#subscriptions.add(options.checkout?.changes$.subscribe(evaluateAll));
  }

  get allEnded(): boolean {
    return [...this.#waiters.values()].every(({ endedAt }) => endedAt !== undefined);
  }

  /** In the order in which `status` lists syncs. */
  all(): SyncWaiter[] {
    const named = ({ state, target }: SyncWaiter): NamespacedName => state.report?.sync ?? target;
    return [...this.#waiters.values()].sort((a, b) => compareSyncs(named(a), named(b)));
  }

  has(sync: Sync): boolean {
    return this.#waiters.has(waiterKey(sync.kind, sync));
  }

  /** Awaits the sync or the group with this name, even while there is none. */
  awaitOne(target: NamespacedName): void {
    const waiter = this.#add(keyOf(target), target, () => {
      const reports = this.#watch.reportsNamed(target).filter(canBeAwaited);
      return reports.find(({ sync }) => sync?.kind === kindIn(target.namespace)) ?? reports[0];
    });
    this.#subscriptions.add(this.#watch.changes$.subscribe(() => waiter.evaluate()));
  }

  /** Awaits each sync that has a report, for as long as it has one. */
  awaitEach(kinds: readonly SyncKind[]): void {
    const update = (names: readonly NamespacedName[]): void => {
      for (const { namespace, name } of names) for (const kind of kinds) this.#update(kind, { namespace, name });
    };
    this.#subscriptions.add(this.#watch.changes$.subscribe(update));
    update(this.#watch.reports());
  }

  /** Throws if a result needs a watch that is forbidden. One that was reached from the first list needs none. */
  async untilAllEnded(): Promise<void> {
    while (!this.allEnded) {
      const { refusal } = this.#watch;
      if (refusal && this.all().some(({ state }) => state.code === EXIT.undecided)) throw new Error(refusal);
      await firstValueFrom(this.#changed);
    }
  }

  stop(): void {
    this.#subscriptions.unsubscribe();
    for (const waiter of this.#waiters.values()) waiter.stop();
  }

  #update(kind: SyncKind, target: NamespacedName): void {
    const key = waiterKey(kind, target);
    const subject = (): SyncReport | undefined =>
      this.#watch.reportsNamed(target).find(({ sync }) => sync?.kind === kind);
    const waiter = this.#waiters.get(key);
    if (subject()) {
      if (!waiter || waiter.hasFailedSince) this.#add(key, target, subject);
      else waiter.evaluate();
    } else if (waiter && waiter.endedAt === undefined) {
      waiter.stop();
      this.#waiters.delete(key);
      this.#options.onDrop(waiter);
      this.#changed.next();
    }
  }

  #add(key: string, target: NamespacedName, subject: SyncWaiterOptions["subject"]): SyncWaiter {
    const watch = this.#watch;
    const waiter = new SyncWaiter({
      ...{ ...this.#options, target, watch, subject },
      record: new RecordLookup(this.#api, this.#historyReads),
      onChange: (changed) => {
        this.#options.onChange(changed);
        if (changed.endedAt !== undefined || watch.refusal) this.#changed.next();
      },
    });
    this.#waiters.set(key, waiter);
    waiter.run().catch((error: unknown) => this.#changed.error(error));
    return waiter;
  }
}

function waiterKey(kind: SyncKind, named: NamespacedName): string {
  return `${kind} ${keyOf(named)}`;
}
