import { Counter, Histogram, Registry } from "prom-client";
import { GROUPS, SYNCS } from "../../configsync/names.ts";
import type { Transition } from "../../engine/engine.ts";
import type { SyncSession } from "../../engine/sync-session.ts";
import type { Api } from "../../kube/api.ts";
import { ApiError } from "../../kube/errors.ts";
import { intercepted } from "../../kube/intercepted.ts";
import type { Controller } from "../controller.ts";
import type { Notifier } from "../notify/notifier.ts";
import type { WriteOutcome } from "../reconciler.ts";
import { RolloutMetrics } from "./rollout-metrics.ts";
import { registerState } from "./state.ts";

const OUTCOMES: readonly WriteOutcome[] = ["made", "skipped", "conflicted", "failed"];

/** Everything under `stabilizer_`. No label holds a commit or the name of an inventory's object. */
export class Metrics {
  readonly #registry = new Registry();
  readonly #bySync = new WeakMap<SyncSession, RolloutMetrics>();
  readonly #requests = new Counter({
    name: "stabilizer_api_requests_total",
    help: "Requests to the API server. The code is 2xx, an HTTP error's, or none if no reply came.",
    labelNames: ["method", "code"],
    registers: [this.#registry],
  });
  readonly #writes = new Counter({
    name: "stabilizer_writes_total",
    help: "Passes, by what became of their status write.",
    labelNames: ["kind", "outcome"],
    registers: [this.#registry],
  });
  readonly #reconcileDuration = new Histogram({
    name: "stabilizer_pass_duration_seconds",
    help: "How long a pass over one sync or group takes, with its write.",
    labelNames: ["kind"],
    buckets: [0.001, 0.005, 0.025, 0.1, 0.25, 1, 2.5, 10],
    registers: [this.#registry],
  });
  readonly #rollouts = new Histogram({
    name: "stabilizer_time_to_succeeded_seconds",
    help: "Time from when a sync takes up a commit to its first Succeeded.",
    labelNames: ["sync_kind"],
    buckets: [1, 5, 15, 30, 60, 120, 300, 600, 1200, 1800, 3600],
    registers: [this.#registry],
  });

  get contentType(): string {
    return this.#registry.contentType;
  }

  render(): Promise<string> {
    return this.#registry.metrics();
  }

  /** The same server, with each request counted. A watch counts when it is accepted or refused. */
  counting(api: Api): Api {
    const count = (method: string, code: string): void => this.#requests.inc({ method, code });
    return intercepted(api, {
      request: async (request) => {
        let code = "2xx";
        try {
          return await api.request(request);
        } catch (error) {
          code = codeOf(error);
          throw error;
        } finally {
          count(request.method ?? "GET", code);
        }
      },
      stream: async (request, handler) => {
        let accepted = false;
        const opened = (): void => {
          accepted = true;
          count("WATCH", "2xx");
          handler.opened();
        };
        await api.stream(request, { opened, line: (text) => handler.line(text) }).catch((error: unknown) => {
          if (!accepted && !request.signal?.aborted) count("WATCH", codeOf(error));
          throw error;
        });
      },
    });
  }

  observe(controller: Controller, leading: () => boolean): void {
    // A series that starts at 1 hides its first step from rate().
    for (const kind of Object.keys(SYNCS)) this.#rollouts.zero({ sync_kind: kind });
    for (const { kind } of [...Object.values(SYNCS), GROUPS]) {
      for (const outcome of OUTCOMES) this.#writes.inc({ kind, outcome }, 0);
    }
    const regressionsOf = (session: SyncSession): number => this.#bySync.get(session)?.regressions ?? 0;
    registerState(this.#registry, { controller, leading, regressionsOf });
    controller.ownTransitions$.subscribe((transition) =>
      this.#recordTransition(transition, controller.engine.clock.now()),
    );
    controller.reconciles$.subscribe(({ kind, outcome, seconds }) => {
      this.#writes.inc({ kind, outcome });
      this.#reconcileDuration.observe({ kind }, seconds);
    });
  }

  async observeNotifications(notifier: Notifier): Promise<void> {
    (await import("./notifications.ts")).registerNotifications(this.#registry, notifier);
  }

  #recordTransition({ session, before, after }: Transition, now: number): void {
    const metrics = this.#bySync.get(session) ?? new RolloutMetrics();
    this.#bySync.set(session, metrics);
    const took = metrics.add(before, after, now);
    if (took !== undefined) this.#rollouts.observe({ sync_kind: after.kind }, took / 1000);
  }
}

function codeOf(error: unknown): string {
  return error instanceof ApiError && error.code > 0 ? String(error.code) : "none";
}
