import { Counter, Gauge, type Registry } from "prom-client";
import type { Notifier } from "../notify/notifier.ts";

const OUTCOMES = ["delivered", "refused", "coalesced", "dropped"] as const;

/** A destination's name comes from the operator's file, and never from the cluster. */
export function registerNotifications(registry: Registry, notifier: Notifier): void {
  const common = { labelNames: ["destination"], registers: [registry] };
  const settled = new Counter({
    name: "stabilizer_notifications_total",
    help: "Notifications, by what became of them.",
    labelNames: ["destination", "outcome"],
    registers: [registry],
    // A series that starts at 1 hides its first step from rate().
    collect(): void {
      this.inc({ destination: "", outcome: "dropped" }, 0);
      for (const destination of notifier.backlogs().keys()) {
        for (const outcome of OUTCOMES) this.inc({ destination, outcome }, 0);
      }
    },
  });
  const failures = new Counter({
    ...common,
    name: "stabilizer_notification_retries_total",
    help: "Requests to a destination that failed, and are to be retried.",
    collect(): void {
      for (const destination of notifier.backlogs().keys()) this.inc({ destination }, 0);
    },
  });
  notifier.counts$.subscribe(({ destination, outcome, count }) =>
    outcome === "failed" ? failures.inc({ destination }) : settled.inc({ destination, outcome }, count),
  );

  new Gauge({
    ...common,
    name: "stabilizer_notifications_waiting",
    help: "Notifications that are to be sent. Only the leader has any.",
    collect(): void {
      this.reset();
      for (const [destination, { waiting }] of notifier.backlogs()) this.set({ destination }, waiting);
    },
  });
  new Gauge({
    ...common,
    name: "stabilizer_notification_oldest_waiting_seconds",
    help: "How long the oldest notification has been waiting to be sent.",
    collect(): void {
      this.reset();
      for (const [destination, { age }] of notifier.backlogs()) this.set({ destination }, age / 1000);
    },
  });
  new Gauge({
    name: "stabilizer_notification_unwritable_records",
    help: "Syncs whose RolloutHistory cannot be written, so that nothing more is sent about them.",
    registers: [registry],
    collect(): void {
      this.set(notifier.unwritable);
    },
  });
}
