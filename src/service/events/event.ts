import { randomBytes } from "node:crypto";
import { hostname } from "node:os";
import { FIELD_MANAGER, SYNCS } from "../../configsync/names.ts";
import { apiVersionOf } from "../../kube/resource.ts";
import type { Stabilizing } from "../../stabilizing/condition.ts";
import type { Sync } from "../../stabilizing/sync.ts";
import { timestamp, type JsonObject } from "../../util/json.ts";
import { abridge } from "../../util/text.ts";

const WARNINGS = ["Blocked", "Failed", "TimedOut", "Unobservable"];

/** The core Event that announces a sync's condition. */
export function eventFor(sync: Sync, { reason, commit, summary }: Stabilizing, now: number): JsonObject {
  const { kind, namespace, name, uid, resourceVersion } = sync;
  // Events list in order of name, and their own times are in whole seconds.
  const suffix = `${now.toString(16)}${randomBytes(3).toString("hex")}`;
  return {
    apiVersion: "v1",
    kind: "Event",
    metadata: { namespace, name: `${name.slice(0, 200).replace(/[-.]+$/, "")}.${suffix}` },
    involvedObject: { apiVersion: apiVersionOf(SYNCS[kind]), kind, namespace, name, uid, resourceVersion },
    type: WARNINGS.includes(reason) ? "Warning" : "Normal",
    reason,
    message: abridge(commit ? `Commit ${commit}: ${summary}` : summary, 1024),
    source: { component: "config-sync-stabilizer" },
    reportingComponent: FIELD_MANAGER,
    reportingInstance: hostname(),
    firstTimestamp: timestamp(now),
    lastTimestamp: timestamp(now),
    count: 1,
  };
}
