// The JSON and YAML that `status` and `wait` print. Every name here is public.
import { sourceOf, stateOf } from "../../configsync/sync-state.ts";
import { timestamp, type JsonObject } from "../../util/json.ts";
import { escapeInJson } from "../../util/text.ts";
import { kindOf, type ObjectRow, type SyncReport } from "./sync-report.ts";

export interface ClusterEntry {
  readonly context: string;
  readonly error: string | null;
  readonly syncs: readonly JsonObject[];
}

/** The end of a crashed container's log. */
export interface ContainerLog {
  readonly pod: string;
  readonly container: string;
  readonly lines: readonly string[];
  /** Why the lines are missing, or are not the last ones. */
  readonly error: string | null;
}

/** Gives the log that was read for an object, if any. Logs are kept out of the report, so that only the output has them. */
export type LogLookup = (row: ObjectRow) => ContainerLog | undefined;

export function syncEntry(report: SyncReport, logOf?: LogLookup): JsonObject {
  const { namespace, name, sync, group, commit, origin, verdict } = report;
  const assumedKinds = report.assumedKinds();
  const state = sync && stateOf(sync, commit);
  return {
    kind: kindOf(report),
    namespace,
    name,
    commit: commit || null,
    sourceCommit: group?.sourceCommit || null,
    origin,
    stale: report.stale !== undefined,
    source: (sync && sourceOf(sync)) || null,
    state: state?.state ?? null,
    syncedAt: state?.syncedAt ? timestamp(state.syncedAt) : null,
    errors: state?.errors ?? [],
    stabilizing: verdict
      ? {
          status: verdict.status,
          reason: verdict.reason,
          message: origin === "published" ? verdict.message : verdict.summary,
          commit: verdict.commit || null,
        }
      : null,
    ...(assumedKinds && { assumedKinds }),
    resources: report.objects().map((row) => objectEntry(row, logOf?.(row))),
  };
}

function objectEntry(row: ObjectRow, logs: ContainerLog | undefined): JsonObject {
  const { group, kind, namespace, name, status, message } = row;
  const [strategy, actuation, reconcile] = [row.strategy || null, row.actuation || null, row.reconcile || null];
  const entry = { group, kind, namespace, name, status, strategy, actuation, reconcile, message };
  return {
    ...entry,
    sourceHash: row.sourceHash || null,
    ...((row.basis === "assumed" || row.basis === "owned") && { basis: row.basis }),
    ...(row.children.length > 0 && { children: row.children.map((child) => ({ ...child, basis: "owned" })) }),
    ...(row.unhealthyBefore && { unhealthyBefore: true }),
    ...(logs && { logs }),
  };
}

/** With `streaming`, the document is one of several: a line of JSON, or YAML after a `---`. */
export async function serialize(
  clusters: readonly ClusterEntry[],
  format: "json" | "yaml",
  streaming = false,
): Promise<string> {
  if (format === "json") return `${escapeInJson(JSON.stringify({ clusters }, null, streaming ? 0 : 2))}\n`;
  const { stringify } = (await import("yaml")).default;
  // Only a string in double quotes can hold an escape, and quotes keep a commit such as 1e10 a string for any reader.
  const options = { defaultStringType: "QUOTE_DOUBLE", defaultKeyType: "PLAIN", doubleQuotedAsJSON: true } as const;
  return (streaming ? "---\n" : "") + escapeInJson(stringify({ clusters }, { ...options, lineWidth: 0 }));
}
