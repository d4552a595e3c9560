import { Subject, type Observable } from "rxjs";
import type { SyncSession } from "../../engine/sync-session.ts";
import { keyOf } from "../../kube/resource.ts";
import { Dispatcher, type DispatcherContext } from "../../notify/delivery/dispatcher.ts";
import { HttpNetwork, type Network } from "../../notify/delivery/network.ts";
import type { Report } from "../../notify/delivery/attempt.ts";
import type { NotifyConfig } from "../../notify/destination.ts";
import { dueTimeOf } from "../../notify/outbox.ts";
import type { RecordExtension, RecordWriter } from "../history/extension.ts";
import { SyncOutbox, type OutboxContext } from "./sync-outbox.ts";

export interface NotifierOptions extends Pick<DispatcherContext, "clock" | "log" | "leading"> {
  readonly network?: Network;
}

/** So many notifications have had this outcome. `failed` counts attempts, which are retried. */
export interface DeliveryCount {
  readonly destination: string;
  readonly outcome: Report["result"] | "coalesced" | "dropped";
  readonly count: number;
}

export interface Backlog {
  waiting: number;
  /** How long the oldest has waited, in milliseconds. */
  age: number;
}

/** Sends the notifications that are in the records of a controller's syncs. */
export class Notifier {
  readonly #options: NotifierOptions;
  readonly #network: Network;
  readonly #dispatchers = new Map<string, Dispatcher>();
  readonly #outboxes = new Set<SyncOutbox>();
  /** Those whose sync has been deleted, by its key. */
  readonly #deleted = new Map<string, SyncOutbox>();
  readonly #counts = new Subject<DeliveryCount>();
  readonly #context: OutboxContext;
  #config: NotifyConfig;
  #stopped = false;

  constructor(config: NotifyConfig, options: NotifierOptions) {
    this.#options = options;
    this.#network = options.network ?? new HttpNetwork();
    this.#config = config;
    this.#context = {
      clock: options.clock,
      destinations: () => this.#config.destinations,
      dispatchers: this.#dispatchers,
      notSent: (destination, state, count) => this.#notSent(destination, state, count),
      deleted: (outbox) => this.#deleted.set(outbox.key, outbox),
      closed: (outbox) => {
        this.#outboxes.delete(outbox);
        if (this.#deleted.get(outbox.key) === outbox) this.#deleted.delete(outbox.key);
      },
    };
    this.configure(config);
  }

  get counts$(): Observable<DeliveryCount> {
    return this.#counts;
  }

  /** How many syncs cannot have their records written, and so cannot be told of. */
  get unwritable(): number {
    return [...this.#outboxes].filter((outbox) => outbox.unwritable).length;
  }

  /** By the name of each destination in the file. */
  backlogs(): Map<string, Backlog> {
    const now = this.#options.clock.now();
    const backlogs = new Map(Array.from(this.#dispatchers.keys(), (name) => [name, { waiting: 0, age: 0 }]));
    for (const { notice, delivery } of [...this.#outboxes].flatMap(({ waiting }) => waiting)) {
      const backlog = backlogs.get(delivery.destination);
      if (!backlog) continue;
      backlog.waiting++;
      backlog.age = Math.max(backlog.age, now - dueTimeOf(notice, delivery));
    }
    return backlogs;
  }

  /** A destination keeps its waiting deliveries for as long as it keeps its name. */
  configure(config: NotifyConfig): void {
    if (this.#stopped) return;
    const { cluster, destinations } = (this.#config = config);
    for (const [name, dispatcher] of this.#dispatchers) {
      if (destinations.some((destination) => destination.name === name)) continue;
      void dispatcher.stop();
      this.#dispatchers.delete(name);
    }
    const context: DispatcherContext = {
      ...this.#options,
      network: this.#network,
      attempted: (destination, outcome, count) => this.#counts.next({ destination, outcome, count }),
    };
    for (const destination of destinations) {
      const known = this.#dispatchers.get(destination.name);
      if (known) known.configure(destination, cluster);
      else this.#dispatchers.set(destination.name, new Dispatcher(context, destination, cluster));
    }
    for (const outbox of this.#outboxes) outbox.refresh();
  }

  outboxFor(session: SyncSession, writer: RecordWriter): RecordExtension {
    // The two would share a context, and the old one's mark could arrive last.
    this.#deleted.get(keyOf(session.reference))?.abandon();
    const outbox = new SyncOutbox(this.#context, session, writer);
    this.#outboxes.add(outbox);
    return outbox;
  }

  /** Cancels the requests in flight. The next leader repeats them. */
  interrupt(): void {
    for (const dispatcher of this.#dispatchers.values()) dispatcher.interrupt();
    for (const outbox of this.#deleted.values()) outbox.abandon();
  }

  /** Starts no more requests, and resolves when those in flight have ended. */
  async stop(): Promise<void> {
    this.#stopped = true;
    await Promise.all(Array.from(this.#dispatchers.values(), (dispatcher) => dispatcher.stop()));
  }

  #notSent(name: string, outcome: "coalesced" | "dropped", count: number): void {
    // A name in a record may be a tenant's invention, and must not become a label.
    const destination = this.#dispatchers.has(name) ? name : "";
    if (outcome === "dropped") this.#options.log.warn({ destination, count }, "notifications dropped");
    this.#counts.next({ destination, outcome, count });
  }
}
