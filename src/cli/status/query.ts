import { parseLabelSelector } from "../../kube/label-selector.ts";
import type { Query } from "../../reading/read.ts";
import type { ScopeFlags } from "../scope.ts";
import type { QueryFlags } from "./flags.ts";

/** From the flags that choose syncs and shape verdicts. It asks for no history and no logs. */
export async function queryOf(scope: ScopeFlags, flags: QueryFlags): Promise<Query> {
  const rules = flags.rules && (await (await import("../rules/load.ts")).loadRules(flags.rules));
  return {
    scope: { ...scope, labels: flags.selector ? parseLabelSelector(flags.selector) : undefined },
    listing: {},
    withHistory: false,
    allChanges: false,
    logLines: undefined,
    timeout: flags.timeout || Infinity,
    live: flags.live === true,
    backdate: true,
    timing: flags,
    statusOptions: { rules, kstatusOnly: flags.kstatusOnly, strict: flags.strict },
  };
}
