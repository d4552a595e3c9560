// The metrics that are read from the controller at each scrape. They keep no series, so a deleted sync leaves none.
import { Counter, Gauge, type Registry } from "prom-client";
import type { SyncSession } from "../../engine/sync-session.ts";
import { STATUS_OF } from "../../stabilizing/condition.ts";
import type { Sync } from "../../stabilizing/sync.ts";
import { TimeSlices } from "../../util/time-slices.ts";
import type { Controller } from "../controller.ts";
import { countVerdicts, GROUP_GAUGES, ownOf } from "./group-gauges.ts";

type Labels = Record<string, string>;
type Sample = readonly [value: number, labels: Labels];
type Collect = (add: (value: number, labels?: Labels) => void) => void;

export interface StateSources {
  readonly controller: Controller;
  readonly leading: () => boolean;
  readonly regressionsOf: (session: SyncSession) => number;
}

// Prometheus gives every target a `namespace` label of its own, so ours have a prefix.
const SYNC = ["sync_kind", "sync_namespace", "sync_name"];
const GROUP = ["group_namespace", "group_name"];

function labelsOf({ kind, namespace, name }: Sync): Labels {
  return { sync_kind: kind, sync_namespace: namespace, sync_name: name };
}

export function registerState(registry: Registry, { controller, leading, regressionsOf }: StateSources): void {
  const define = (name: string, help: string, labelNames: string[], fill: Collect): void => {
    const collect = (): void => {
      metric.reset();
      fill((value, labels = {}) => metric.inc(labels, value));
    };
    const config = { name: `stabilizer_${name}`, help, labelNames, registers: [registry], collect };
    const metric: Pick<Counter, "reset" | "inc"> = name.endsWith("_total") ? new Counter(config) : new Gauge(config);
  };
  const slices = new TimeSlices();
  /** For a gauge that walks inventories, which together can take too long for one turn of the event loop. */
  const defineSliced = (name: string, help: string, labelNames: string[], samples: () => Iterable<Sample>): void => {
    const collect = async (): Promise<void> => {
      const values: Sample[] = [];
      while (slices.spent()) await slices.next;
      for (const sample of samples()) {
        values.push(sample);
        while (slices.spent()) await slices.next;
      }
      // All at once, since another scrape may be under way.
      gauge.reset();
      for (const [value, labels] of values) gauge.set(labels, value);
    };
    const gauge: Gauge = new Gauge({ name: `stabilizer_${name}`, help, labelNames, registers: [registry], collect });
  };
  const eachSync = (visit: (session: SyncSession, labels: Labels) => void): void => {
    for (const session of controller.engine.sessions()) {
      const { sync } = session;
      if (sync) visit(session, labelsOf(sync));
    }
  };

  define("sync_reason", "1 for the reason of a sync's Stabilizing condition.", [...SYNC, "reason"], (add) =>
    eachSync(({ sync }, labels) => {
      // Anyone who may edit the status can put any text there.
      const reason = sync?.stabilizing?.reason ?? "";
      if (Object.hasOwn(STATUS_OF, reason)) add(1, { ...labels, reason });
    }),
  );
  defineSliced("sync_objects", "A sync's objects, by verdict.", [...SYNC, "status"], function* () {
    for (const session of controller.engine.sessions()) {
      const inventory = controller.engine.inventoryOf(session);
      if (!session.sync || inventory?.untracked) continue;
      const labels = labelsOf(session.sync);
      const counts = countVerdicts(inventory?.members ?? []);
      for (const [status, count] of Object.entries(counts)) yield [count, { ...labels, status }];
    }
  });
  define(
    "sync_inherited_failures",
    "A sync's objects that were failing before its commit, and still have their fresh chance.",
    SYNC,
    (add) => eachSync((session, labels) => add(controller.engine.inheritedFailuresOf(session), labels)),
  );
  define("regressions_total", "Times that a rollout which had Succeeded became unhealthy.", SYNC, (add) =>
    eachSync((session, labels) => add(regressionsOf(session), labels)),
  );

  define("groups", "ResourceGroups in scope.", [], (add) => add(controller.inventories().length));
  for (const [name, [help, count]] of Object.entries(GROUP_GAUGES)) {
    defineSliced(`group_${name}`, help, GROUP, function* () {
      for (const { namespace, name, members, untracked } of controller.inventories()) {
        if (!untracked) yield [count(ownOf(members)), { group_namespace: namespace, group_name: name }];
      }
    });
  }

  define("watches", "Watches, by their state.", ["watch", "watch_namespace", "state"], (add) => {
    for (const { kind, namespace, state } of controller.watches()) {
      add(1, { watch: kind, watch_namespace: namespace, state });
    }
  });
  define("queue_depth", "Passes that wait for their turn.", [], (add) => add(controller.queue.depth));
  define("passes_running", "Passes in flight.", [], (add) => add(controller.queue.running));
  define("leader", "1 if this replica is the one that writes.", [], (add) => add(Number(leading())));

  // prom-client's own process metrics sample the event loop 100 times a second, which an idle controller should not.
  define("process_resident_memory_bytes", "Resident memory.", [], (add) => add(process.memoryUsage.rss()));
  define("process_cpu_seconds_total", "User and system CPU time.", [], (add) => {
    const { user, system } = process.cpuUsage();
    add((user + system) / 1e6);
  });
}
