import pino from "pino";
import { tenancy } from "../../inventory/access.ts";
import { openApi } from "../../kube/connect.ts";
import { Controller } from "../../service/controller.ts";
import { loadRules } from "../rules/load.ts";
import { watchRules } from "../rules/reload.ts";
import type { RunFlags } from "./command.ts";

export async function run(flags: RunFlags): Promise<void> {
  const log = pino({ level: flags.logLevel, base: undefined }, process.stderr);
  const rules = await loadRules(flags.rules ?? []);
  const api = await openApi(flags);
  let started = false;
  const controller = new Controller(api, {
    // A failure to start is reported once, as the command's error.
    log: {
      debug: log.debug.bind(log),
      info: log.info.bind(log),
      error: log.error.bind(log),
      warn: (f, m) => started && log.warn(f, m),
    },
    namespace: flags.namespace,
    access: tenancy(flags.trustNamespace ?? []),
    judging: { rules, kstatusOnly: flags.kstatusOnly },
    timing: flags,
    concurrency: flags.maxConcurrentReconciles,
    groupStatus: flags.groupStatus,
    sidecar: false,
    confined: false,
    causeDelay: 1000,
  });
  for (const signal of ["SIGTERM", "SIGINT"]) {
    process.once(signal, () => void controller.stopWriting().then(() => process.exit(0)));
  }
  await controller.start();
  started = true;
  controller.startWriting();
  if (flags.rules) {
    watchRules(flags.rules, {
      onRules: (next) => {
        controller.setRules(next);
        log.info({}, "rules reloaded");
      },
      onError: (error) => log.warn({ error: error.message }, "keeping the last good rules"),
    });
  }
  log.info({ server: api.server }, "started");
}
