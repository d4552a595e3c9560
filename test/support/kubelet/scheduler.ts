// Binds Pods to nodes. The only constraints that it knows are `nodeSelector` and a DaemonSet's choice of node.
import { ApiError, type Api, type KubeObject } from "../api.ts";
import { timestamp } from "./clock.ts";
import type { PodWriter } from "./pod-writer.ts";

/** Every namespace shares these, so a DaemonSet has two Pods. */
const NODES = ["node-1", "node-2"];

export async function registerNodes(api: Api) {
  for (const name of NODES) {
    const node = { apiVersion: "v1", kind: "Node", metadata: { name } };
    const existing = await api.find(node);
    if (existing && !existing.spec.taints) continue;
    const status = { conditions: [{ type: "Ready", status: "True", reason: "KubeletReady" }] };
    await api.create({ ...node, status }).catch((error) => {
      if (!(error instanceof ApiError) || error.code !== 409) throw error;
    });
    // The API server taints a new node as not ready, and the controller that would lift that does not run.
    await api.patch(node, { spec: { taints: null } });
  }
}

export class Scheduler {
  readonly #nodes = NODES.map((name) => ({ name, labels: {} as Record<string, string> }));
  readonly #unschedulable = new Map<PodWriter, KubeObject>();

  schedule(pod: KubeObject, writer: PodWriter) {
    const affinity = pod.spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution;
    const named = affinity?.nodeSelectorTerms[0].matchFields?.[0].values[0];
    const selector = Object.entries(pod.spec.nodeSelector ?? {});
    const node =
      named ?? this.#nodes.find(({ labels }) => selector.every(([key, value]) => labels[key] === value))?.name;
    if (node) {
      this.#unschedulable.delete(writer);
      return writer.bind(node);
    }
    if (this.#unschedulable.has(writer)) return;
    this.#unschedulable.set(writer, pod);
    const count = this.#nodes.length;
    const message = `0/${count} nodes are available: ${count} node(s) didn't match Pod's node affinity/selector.`;
    const condition = { type: "PodScheduled", status: "False", reason: "Unschedulable", message };
    writer.status({ conditions: [{ ...condition, lastTransitionTime: timestamp() }] });
    writer.event("Warning", "FailedScheduling", message, undefined, "default-scheduler");
  }

  /** The node has no Node object, which would give a Pod to the DaemonSets of other tests. */
  addNode(labels: Record<string, string>) {
    this.#nodes.push({ name: `node-${this.#nodes.length + 1}`, labels });
    for (const [writer, pod] of this.#unschedulable) this.schedule(pod, writer);
  }
}
