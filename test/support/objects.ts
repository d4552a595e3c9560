// Builders of objects. Each takes the namespace and name, and last whatever should be merged in.
import { createHash } from "node:crypto";
import type { KubeObject, Ref } from "./api.ts";

export const ROOT_NAMESPACE = "config-management-system";
export const TOKEN = "configmanagement.gke.io/token";
export const OWNING_INVENTORY = "config.k8s.io/owning-inventory";
export const INVENTORY_ID = "cli-utils.sigs.k8s.io/inventory-id";
export const MANAGED_BY = { "app.kubernetes.io/managed-by": "configmanagement.gke.io" };

/** A commit hash that a label stands for. */
export const sha = (label: string | number) => createHash("sha1").update(String(label)).digest("hex");
export const now = () => new Date().toISOString().replace(/\.\d+/, "");

const isPlain = (value: unknown) => typeof value === "object" && value !== null && !Array.isArray(value);

/** A deep copy of `base` with `extra` merged in. Arrays are replaced. */
export function merge<T>(base: T, extra: object = {}): T {
  const result: any = structuredClone(base);
  for (const [key, value] of Object.entries(extra)) {
    result[key] = isPlain(value) && isPlain(result[key]) ? merge(result[key], value) : value;
  }
  return result;
}

export function annotated<T extends Ref>(object: T, annotations: Record<string, string>): T {
  return merge(object, { metadata: { annotations } });
}

export function resource(apiVersion: string, kind: string, namespace: string | undefined, name: string, extra = {}) {
  return merge<KubeObject>({ apiVersion, kind, metadata: { namespace, name } }, extra);
}

export const namespace = (name: string, extra = {}) => resource("v1", "Namespace", undefined, name, extra);

export const configMap = (namespace: string, name: string, extra = {}) =>
  resource("v1", "ConfigMap", namespace, name, merge({ data: { key: "value" } }, extra));

export const secret = (namespace: string, name: string, extra = {}) =>
  resource("v1", "Secret", namespace, name, merge({ data: { key: btoa("value") } }, extra));

export interface WorkloadOptions {
  image?: string;
  replicas?: number;
  /** Merged into the container, and into the Pod's spec. */
  container?: object;
  podSpec?: object;
  [field: string]: unknown;
}

/** For `container`. With it, the stand-in kubelet keeps a container unready until its image's `readyAfter`. */
export const PROBED = { readinessProbe: { httpGet: { path: "/ready", port: 8080 } } };

function template(name: string, { image = "app:1", container, podSpec }: WorkloadOptions = {}) {
  const spec = merge({ containers: [merge({ name: "app", image }, container)] }, podSpec);
  return { metadata: { labels: { app: name } }, spec };
}

function replicated(kind: string, namespace: string, name: string, options: WorkloadOptions) {
  const { image, container, podSpec, replicas = 2, ...extra } = options;
  const spec = {
    replicas: kind === "DaemonSet" ? undefined : replicas,
    selector: { matchLabels: { app: name } },
    template: template(name, { image, container, podSpec }),
  };
  return resource("apps/v1", kind, namespace, name, merge({ spec }, extra));
}

export const deployment = (namespace: string, name: string, options: WorkloadOptions = {}) =>
  replicated("Deployment", namespace, name, options);

export const statefulSet = (namespace: string, name: string, options: WorkloadOptions = {}) =>
  replicated("StatefulSet", namespace, name, merge({ spec: { serviceName: name } }, options));

export const replicaSet = (namespace: string, name: string, options: WorkloadOptions = {}) =>
  replicated("ReplicaSet", namespace, name, options);

export const daemonSet = (namespace: string, name: string, options: WorkloadOptions = {}) =>
  replicated("DaemonSet", namespace, name, options);

export function job(namespace: string, name: string, { image, container, podSpec, ...extra }: WorkloadOptions = {}) {
  const spec = { template: template(name, { image, container, podSpec: { restartPolicy: "Never", ...podSpec } }) };
  return resource("batch/v1", "Job", namespace, name, merge({ spec }, extra));
}

export function pod(namespace: string, name: string, { image, container, podSpec, ...extra }: WorkloadOptions = {}) {
  const { spec } = template(name, { image, container, podSpec });
  return resource("v1", "Pod", namespace, name, merge({ spec }, extra));
}

export function claim(namespace: string, name: string, extra = {}) {
  const spec = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
  return resource("v1", "PersistentVolumeClaim", namespace, name, merge({ spec }, extra));
}

export function sync(kind: "RootSync" | "RepoSync", namespace: string, name: string, extra = {}) {
  const git = { auth: "none", repo: "https://git.example/fleet", branch: "main" };
  const spec = { sourceFormat: "unstructured", sourceType: "git", git };
  return resource("configsync.gke.io/v1beta1", kind, namespace, name, merge({ spec }, extra));
}

/** Names a sync's RolloutHistory. */
export const recordOf = ({ metadata }: Ref) =>
  resource("config-sync-stabilizer.io/v1alpha1", "RolloutHistory", metadata.namespace, metadata.name!);

/** An object as an inventory lists it. */
export function inventoryRef({ apiVersion, kind, metadata }: Ref) {
  const group = apiVersion.includes("/") ? apiVersion.split("/")[0]! : "";
  return { group, kind, namespace: metadata.namespace ?? "", name: metadata.name! };
}

/** A group as kpt makes it: no reconciler manages it. */
export function resourceGroup(namespace: string, name: string, objects: Ref[] = [], extra = {}) {
  const spec = objects.length > 0 ? { resources: objects.map(inventoryRef) } : {};
  return resource("kpt.dev/v1alpha1", "ResourceGroup", namespace, name, merge({ spec }, extra));
}
