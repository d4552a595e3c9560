import type { Api } from "../kube/api.ts";
import type { Elector } from "../kube/runtime/leader-election/elector.ts";
import type { NotifyConfig } from "../notify/destination.ts";
import { sleep } from "../util/timers.ts";
import { Controller, type ControllerOptions } from "./controller.ts";
import { EventRecorder } from "./events/recorder.ts";
import { HistoryRecorder } from "./history/recorder.ts";
import type { Metrics } from "./metrics/metrics.ts";
import type { Address } from "./metrics/server.ts";
import type { Notifier } from "./notify/notifier.ts";

export interface ServiceOptions extends ControllerOptions {
  /** Where to serve metrics and probes. Without it, nothing listens. */
  readonly metricsAddress?: Address;
  /** Where the Lease is. Without it, there is no election. */
  readonly leaseNamespace?: string;
  /** Without it, nothing is sent. */
  readonly notify?: NotifyConfig;
}

/** How long a stop waits for the status writes and notifications in flight, then for history, and then for Events. Kubernetes allows 30 s in all. */
const WRITE_TIMEOUT = 10_000;
const HISTORY_TIMEOUT = 3000;
const EVENT_TIMEOUT = 1000;

/** The controller with what goes around it: history, notifications, Events, leader election, metrics and probes. */
export class Service {
  readonly controller: Controller;
  readonly notifier: Notifier | undefined;
  readonly #history: HistoryRecorder;
  readonly #events: EventRecorder;
  readonly #elector: Elector | undefined;
  #ready = false;
  #writing = false;
  #stopping = false;

  /** Loads only the parts that the options ask for, since each costs a sidecar memory. */
  static async create(server: Api, options: ServiceOptions): Promise<Service> {
    const { metricsAddress, leaseNamespace, notify, log } = options;
    const metrics: Metrics | undefined = metricsAddress && new (await import("./metrics/metrics.ts")).Metrics();
    const api = metrics?.counting(server) ?? server;
    const elector = leaseNamespace
      ? (await import("./leader-election.ts")).electorFor(api, leaseNamespace, options)
      : undefined;
    const leading = (): boolean => elector?.leading ?? true;
    const notifier =
      notify && new (await import("./notify/notifier.ts")).Notifier(notify, { clock: api.clock, log, leading });
    // A sidecar must not exit, so it logs the same cause and keeps trying.
    if (notifier && !options.persistent)
      await (await import("./notify/requirement.ts")).requireHistory(api, options.namespace);
    const service = new Service(elector?.fence(api) ?? api, elector, notifier, options);
    if (metrics && metricsAddress) {
      metrics.observe(service.controller, () => service.#writing);
      if (notifier) await metrics.observeNotifications(notifier);
      const { serve } = await import("./metrics/server.ts");
      const address = await serve(metricsAddress, { metrics, ready: () => service.#isReady(), log });
      log.info({ address }, "serving metrics");
    }
    return service;
  }

  private constructor(api: Api, elector: Elector | undefined, notifier: Notifier | undefined, options: ServiceOptions) {
    this.controller = new Controller(api, options);
    this.notifier = notifier;
    this.#history = new HistoryRecorder(api, this.controller, {
      ...options,
      extension: notifier?.outboxFor.bind(notifier),
    });
    this.#events = new EventRecorder(api, options.log, () => this.controller.firstStatuses);
    this.#elector = elector;
    this.controller.ownTransitions$.subscribe(({ before, after }) => this.#events.record(before, after));
  }

  /** Resolves once it is writing or standing by. Rejects if it cannot list, or cannot use the Lease. */
  async start(): Promise<void> {
    await this.controller.start();
    if (this.#stopping) return;
    if (this.#elector) await this.#elector.start((leading) => this.#setWriting(leading));
    else this.#setWriting(true);
  }

  /** Finishes the writes in flight while the Lease is still being renewed, and then hands it over. */
  async stop(): Promise<void> {
    this.#stopping = true;
    this.#writing = false;
    await Promise.race([Promise.all([this.controller.stopWriting(), this.notifier?.stop()]), sleep(WRITE_TIMEOUT)]);
    await Promise.race([this.#history.flush(), sleep(HISTORY_TIMEOUT)]);
    this.#history.stop();
    this.controller.stop();
    await Promise.race([this.#events.flush(), sleep(EVENT_TIMEOUT)]);
    await this.#elector?.resign();
  }

  #setWriting(writing: boolean): void {
    if (this.#stopping) return;
    this.#writing = writing;
    if (writing) {
      this.controller.startWriting();
      this.#history.startWriting();
    } else {
      void this.controller.stopWriting(true);
      this.#history.stopWriting();
      this.notifier?.interrupt();
    }
  }

  /** Once ready, it stays ready when a new kind is listed or a watch breaks, since that is when metrics matter most. */
  #isReady(): boolean {
    this.#ready ||= this.controller.hasSynced;
    return this.#ready;
  }
}
