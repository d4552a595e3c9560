import { conditionOf, type Json } from "./cluster/kinds.ts";
import type { Version } from "./cluster/store.ts";
import { healthOf, SOURCE_COMMIT, TOKEN } from "./world/catalog.ts";

const short = (commit: string | undefined) => commit?.replace(/f+$/, "") ?? "-";

function describePod({ metadata, status }: Json): string {
  if (metadata.deletionTimestamp) return "terminating";
  if (!status?.containerStatuses) return status ? "unschedulable" : "created";
  const { state, ready, restartCount } = status.containerStatuses[0];
  return `${state.waiting?.reason ?? Object.keys(state)[0]}${ready ? " ready" : ""} restarts=${restartCount}`;
}

/** One line for a stored version. */
export function describeVersion({ ref, revision, type, object }: Version): string {
  const head = `@${revision} ${ref.kind}`;
  const { metadata, status = {} } = object;
  const generations = `gen=${metadata.generation}/${status.observedGenerations?.reconciler ?? status.observedGeneration ?? "-"}`;
  if (ref.kind === "RootSync") {
    const stages = ["source", "rendering", "sync"].map(
      (stage) => `${stage}=${short(status[stage]?.commit)}${status[stage]?.errors ? "!" : ""}`,
    );
    const conditions = ["Reconciling", "Stalled", "Syncing"].flatMap((name) => {
      const condition = conditionOf(object, name);
      return condition?.status === "True" || (condition && name === "Syncing") ? `${name}=${condition.status}` : [];
    });
    const ours = conditionOf(object, "Stabilizing");
    const verdict = ours ? `| ${ours.reason} ${short(ours.commit)} "${ours.message}"` : "";
    return [head, generations, ...conditions, ...stages, `last=${short(status.lastSyncedCommit)}`, verdict].join(" ");
  }
  if (ref.kind === "ResourceGroup") {
    const entries = (status.resourceStatuses ?? []).map(
      (entry: Json) => `${entry.name}:${entry.strategy}/${entry.actuation}/${entry.reconcile}/${entry.status}`,
    );
    const summaries = (status.subgroupStatuses ?? []).map((entry: Json) => `[${entry.status}]`);
    const commit = type === "DELETED" ? "gone" : short(metadata.annotations?.[SOURCE_COMMIT]);
    return [`${head}/${ref.name}`, generations, commit, ...entries, ...summaries].join(" ");
  }
  if (ref.kind === "CustomResourceDefinition") return `${head}/${ref.name}`;
  if (ref.kind === "Event") return `${head}/${ref.name} ${object.message}`;
  if (ref.kind === "ReplicaSet" || ref.kind === "Pod") {
    const state =
      ref.kind === "Pod" ? describePod(object) : `${status.readyReplicas ?? 0}/${object.spec.replicas} ready`;
    return `${head}/${ref.name} ${type === "DELETED" ? "gone" : state}`;
  }
  const health = healthOf(type === "DELETED" ? undefined : object);
  return `${head}/${ref.name} token=${short(metadata.annotations?.[TOKEN])} spec=${short(object.spec.edition)} ${health}`;
}
