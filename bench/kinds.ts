// The hundred kinds of the workload `mixed`: ten of Kubernetes' own, and custom resources that each have a status.
import * as kit from "../test/support/index.ts";
import type { Api, KubeObject } from "../test/support/index.ts";

const CUSTOM_KINDS = 90;
const KINDS_PER_GROUP = 5;

const RBAC = "rbac.authorization.k8s.io";
const CUSTOM = Array.from({ length: CUSTOM_KINDS }, (_, n) => ({
  group: `operator-${Math.floor(n / KINDS_PER_GROUP)}.example`,
  kind: `Thing${n}`,
}));

export async function installKinds(api: Api): Promise<void> {
  await Promise.all(CUSTOM.map(({ group, kind }) => kit.installCrd(api, kit.crd(group, kind))));
}

/** One object of each kind. */
export function oneOfEach(namespace: string): KubeObject[] {
  const named = (apiVersion: string, kind: string, fields = {}) =>
    kit.resource(apiVersion, kind, namespace, "app", fields);
  const settings = Object.fromEntries(Array.from({ length: 10 }, (_, n) => [`setting${n}`, kit.sha(n)]));
  return [
    kit.deployment(namespace, "app"),
    kit.statefulSet(namespace, "app"),
    kit.job(namespace, "app"),
    kit.configMap(namespace, "app", { data: settings }),
    kit.secret(namespace, "app"),
    named("v1", "ServiceAccount"),
    named("v1", "Service", { spec: { clusterIP: "None", selector: { app: "app" }, ports: [{ port: 80 }] } }),
    named(`${RBAC}/v1`, "Role", { rules: [{ apiGroups: [""], resources: ["configmaps"], verbs: ["get"] }] }),
    named(`${RBAC}/v1`, "RoleBinding", { roleRef: { apiGroup: RBAC, kind: "Role", name: "app" } }),
    named("networking.k8s.io/v1", "NetworkPolicy", { spec: { podSelector: {} } }),
    ...CUSTOM.map(({ group, kind }) => named(`${group}/v1`, kind, { spec: settings })),
  ];
}

/** Writes the status that its controller would once it is up. */
export async function bringUp(api: Api, object: KubeObject): Promise<void> {
  if (kit.isWorkload(object)) await kit.setHealth(api, object, "ready");
  if (!object.apiVersion.includes(".example/")) return;
  const conditions = ["Ready", "Synced"].map((type) => {
    return { type, status: "True", reason: "Available", observedGeneration: 1, lastTransitionTime: kit.now() };
  });
  await api.patch(object, { status: { observedGeneration: 1, conditions } }, { subresource: "status" });
}
