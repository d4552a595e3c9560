import type { SyncSession } from "../../engine/sync-session.ts";
import { EMPTY_HISTORY, type History } from "../../history/record.ts";
import { keyOf } from "../../kube/resource.ts";
import type { Dispatcher, Sender } from "../../notify/delivery/dispatcher.ts";
import type { Destination } from "../../notify/destination.ts";
import {
  dueTimeOf,
  entriesOf,
  isUnsettled,
  parseOutbox,
  type DestinationState,
  type Outbox,
} from "../../notify/outbox.ts";
import { findDestination, plan } from "../../notify/plan/plan.ts";
import { awaiting, type Receipt } from "../../notify/plan/settle.ts";
import type { Notification } from "../../notify/receivers/receiver.ts";
import type { Sync } from "../../stabilizing/sync.ts";
import type { Clock } from "../../util/clock.ts";
import { ResettableTimer } from "../../util/timers.ts";
import type { Amendment, RecordExtension, RecordWriter } from "../history/extension.ts";

/** What the outboxes of one controller share. */
export interface OutboxContext {
  readonly clock: Clock;
  destinations(): readonly Destination[];
  readonly dispatchers: ReadonlyMap<string, Dispatcher>;
  notSent(destination: string, state: "coalesced" | "dropped", count: number): void;
  deleted(outbox: SyncOutbox): void;
  /** It will send nothing more. */
  closed(outbox: SyncOutbox): void;
}

/** Joins one sync's record to the dispatchers: what is stored is offered to them, and their receipts are stored. */
export class SyncOutbox implements RecordExtension, Sender {
  readonly #context: OutboxContext;
  readonly #session: SyncSession;
  #writer: RecordWriter;
  /** As it was last stored, without the settled notices. Undefined until we have read it as the leader. */
  #stored: Outbox | undefined;
  /** The record's totals when we last saw them, so that only what we add to them is counted. */
  #totals: readonly DestinationState[] | undefined;
  /** Those that the record does not have yet. */
  #receipts: Receipt[] = [];
  #offeredTo: ReadonlySet<string> = new Set();
  readonly #holdTimer: ResettableTimer;
  #knownUntil = -Infinity;
  #unwritable = false;
  #deleted = false;

  constructor(context: OutboxContext, session: SyncSession, writer: RecordWriter) {
    this.#context = context;
    this.#session = session;
    this.#writer = writer;
    this.#holdTimer = new ResettableTimer(() => {
      this.#knownUntil = context.clock.now();
      this.refresh();
    }, context.clock);
  }

  /** Whether the last attempt to write the record failed. */
  get unwritable(): boolean {
    return this.#unwritable;
  }

  get key(): string {
    return keyOf(this.#session.reference);
  }

  get waiting(): Notification[] {
    const sync = this.#session.reference;
    return this.#stored ? entriesOf(this.#stored, "waiting").map((entry) => ({ ...entry, sync })) : [];
  }

  get hasChanges(): boolean {
    if (!this.#stored) return false;
    const deliveries = this.#stored.notices.flatMap((notice) => notice.deliveries.filter(isUnsettled));
    const isOrphaned = deliveries.some(({ destination }) => !this.#isServedBy(destination));
    return this.#receipts.length > 0 || isOrphaned || this.#holdEndsAt() <= this.#knownUntil;
  }

  amendment(sync: Sync): Amendment {
    const [receipts, knownUntil] = [this.#receipts, this.#knownUntil];
    return (history, steps) => {
      this.#totals ??= parseOutbox(history.notifications).destinations;
      const [destinations, now] = [this.#context.destinations(), this.#context.clock.now()];
      return plan(history, { sync, deleted: this.#deleted, destinations, steps, receipts, knownUntil, now });
    };
  }

  stored(history: History): void {
    const outbox = parseOutbox(history.notifications);
    for (const counts of outbox.destinations) {
      const before = this.#totals?.find(({ name }) => name === counts.name);
      for (const state of ["coalesced", "dropped"] as const) {
        const more = (counts[state] ?? 0) - (before?.[state] ?? 0);
        if (more > 0) this.#context.notSent(counts.name, state, more);
      }
    }
    this.#totals = outbox.destinations;
    this.#stored = { ...outbox, notices: outbox.notices.filter(({ deliveries }) => deliveries.some(isUnsettled)) };
    this.#receipts = this.#receipts.filter((receipt) => awaiting(outbox, receipt).length > 0);
    this.#unwritable = false;
    this.refresh();
  }

  failed(): void {
    this.#unwritable = true;
  }

  record(receipts: readonly Receipt[]): void {
    const isReplaced = (old: Receipt): boolean =>
      receipts.some(({ id, destination }) => id === old.id && destination === old.destination);
    // The same failure again needs no write.
    const isNew = (receipt: Receipt): boolean => !this.#stored || awaiting(this.#stored, receipt).length > 0;
    this.#receipts = [...this.#receipts.filter((old) => !isReplaced(old)), ...receipts.filter(isNew)];
    this.refresh();
  }

  /** The receipts stay, in case we lead again before anyone has repeated their deliveries. */
  interrupt(): void {
    [this.#stored, this.#totals, this.#unwritable] = [undefined, undefined, false];
    this.refresh();
  }

  /** A deleted sync's record goes with it, so what is left is sent from memory. */
  close(deleted: boolean): void {
    const { sync } = this.#session;
    if (!deleted || !sync) return this.abandon();
    const keepInMemory = (): void => {
      if (this.#stored) this.stored(this.amendment(sync)({ ...EMPTY_HISTORY, notifications: { ...this.#stored } }, []));
      if (!this.#stored?.notices.length) this.#context.closed(this);
    };
    [this.#deleted, this.#writer] = [true, { enqueue: keepInMemory, flush: () => {} }];
    this.#context.deleted(this);
    keepInMemory();
  }

  /** Gives up what is waiting, and counts it. */
  abandon(): void {
    for (const { delivery } of this.waiting) {
      if (!this.#awaitsRecord(delivery.destination)) this.#context.notSent(delivery.destination, "dropped", 1);
    }
    this.interrupt();
    this.#context.closed(this);
  }

  /** Brings the dispatchers, the timer and the writer up to date. */
  refresh(): void {
    const { waiting } = this;
    const names = new Set(waiting.map(({ delivery }) => delivery.destination));
    for (const name of new Set([...names, ...this.#offeredTo])) {
      // Nothing follows a delivery until that is recorded, so a restart repeats only the last, and keeps the order.
      const mayGo = this.#isServedBy(name) && !this.#awaitsRecord(name);
      const line = mayGo ? waiting.filter(({ delivery }) => delivery.destination === name) : [];
      this.#context.dispatchers.get(name)?.offer(this, line);
    }
    this.#offeredTo = names;
    const holdEndsAt = this.#holdEndsAt();
    const isOver = holdEndsAt <= this.#knownUntil;
    this.#holdTimer.set(isOver ? Infinity : holdEndsAt);
    // A condition that is still waiting for its write may call the held notice off.
    if (isOver) this.#writer.flush();
    if (this.hasChanges) this.#writer.enqueue();
  }

  #isServedBy(name: string): boolean {
    return findDestination(this.#context.destinations(), name, this.#session.reference.namespace) !== undefined;
  }

  #awaitsRecord(name: string): boolean {
    return this.#receipts.some(({ destination, state }) => destination === name && state !== "waiting");
  }

  #holdEndsAt(): number {
    const held = this.#stored ? entriesOf(this.#stored, "held") : [];
    return Math.min(...held.map(({ notice, delivery }) => dueTimeOf(notice, delivery)));
  }
}
