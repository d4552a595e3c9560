import { Kubeconfig } from "../../kube/config/kubeconfig.ts";
import { HttpApi } from "../../kube/http/http-api.ts";
import { Service } from "../../service/service.ts";
import { messageOf, UserError } from "../../util/errors.ts";
import type { Log } from "../../util/log.ts";
import { loadRules } from "../rules/load.ts";
import { watchRules } from "../rules/reload.ts";
import type { RunFlags } from "./flags.ts";
import { openLog } from "./log.ts";
import { scopeOf } from "./scope.ts";

export async function start(flags: RunFlags): Promise<void> {
  const scope = scopeOf(flags, process.env);
  if (flags.leaderElectNamespace && !flags.leaderElect) {
    throw new UserError("--leader-elect-namespace does nothing alone; add --leader-elect");
  }
  const { log, release } = openLog(flags.logLevel);
  const rules = await loadRules(flags.rules ?? []);
  const notifyFile =
    flags.notify === undefined ? undefined : await (await import("../notify/file.ts")).NotifyFile.load(flags.notify);
  const context = (await Kubeconfig.load(flags.kubeconfig)).context(flags.context);
  const api = new HttpApi(context);
  const service = await Service.create(api, {
    ...scope,
    log,
    statusOptions: { rules, kstatusOnly: flags.kstatusOnly, strict: flags.strict },
    timing: flags,
    namespaceLimit: flags.namespaceLimit,
    concurrency: flags.maxConcurrentReconciles,
    groupStatus: flags.groupStatus,
    causeDelay: 1000,
    notify: notifyFile?.config,
    metricsAddress: flags.metricsAddress,
    leaseNamespace: flags.leaderElect ? (flags.leaderElectNamespace ?? (context.namespace || "default")) : undefined,
  });
  stopOnSignal(service, log);
  // Nothing can fail a sidecar's start from here on, and it may wait for long.
  if (scope.persistent) release();
  await service.start();
  release();
  watchRules(flags.rules ?? [], {
    onRules: (next) => {
      service.controller.setRules(next);
      log.info({}, "rules reloaded");
    },
    onError: (error) => log.warn({ error: error.message }, "keeping the last good rules"),
  });
  notifyFile?.watch({
    onConfig: (next) => {
      service.notifier?.configure(next);
      log.info({ destinations: next.destinations.length }, "notification file reloaded");
    },
    onError: (error) => log.warn({ error: error.message }, "keeping the last good notification file"),
  });
  const { kind, namespace, name, selector } = scope;
  const mode = scope.sidecar ? "sidecar" : "standalone";
  log.info({ server: api.server, mode, kind, namespace, name, selector }, "started");
}

/** The first signal stops the service in good order. A second does not wait for that. */
function stopOnSignal(service: Service, log: Log): void {
  let stopping = false;
  const stop = (signal: NodeJS.Signals): void => {
    if (stopping) process.exit(1);
    stopping = true;
    log.info({ signal }, "stopping");
    service.stop().then(
      () => process.exit(0),
      (error: unknown) => {
        log.error({ error: messageOf(error) }, "cannot stop in good order");
        process.exit(1);
      },
    );
  };
  process.on("SIGTERM", stop).on("SIGINT", stop);
}
