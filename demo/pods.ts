// Without kube-controller-manager, the demo says what the Deployment controller and the kubelet would.
import { merge, resource, setHealth, sha, type Api, type KubeObject } from "../test/support/index.ts";

function controlledBy({ apiVersion, kind, metadata }: KubeObject) {
  return [{ apiVersion, kind, name: metadata.name, uid: metadata.uid, controller: true }];
}

/** Makes the ReplicaSet and the Pods of a Deployment's present template, all ready or with one that crash-loops. */
export async function runPods(api: Api, workload: KubeObject, outcome: "ready" | "crash") {
  const deployment = await api.get(workload);
  const { namespace, name, generation } = deployment.metadata;
  const hash = sha(deployment.spec.template.spec.containers[0].image).slice(0, 6);
  const template = merge(deployment.spec.template, { metadata: { labels: { "pod-template-hash": hash } } });
  const { labels } = template.metadata;
  const annotations = { "deployment.kubernetes.io/revision": String(generation) };

  const replicaSet = await api.apply(
    resource("apps/v1", "ReplicaSet", namespace, `${name}-${hash}`, {
      metadata: { labels, annotations, ownerReferences: controlledBy(deployment) },
      spec: { replicas: deployment.spec.replicas, selector: { matchLabels: labels }, template },
    }),
  );
  for (let index = 0; index < deployment.spec.replicas; index++) {
    const fields = { metadata: { labels, ownerReferences: controlledBy(replicaSet) }, spec: template.spec };
    const pod = await api.apply(resource("v1", "Pod", namespace, `${name}-${hash}-${index}`, fields));
    await setHealth(api, pod, outcome === "crash" && index === 0 ? "failed" : "ready");
  }
  await setHealth(api, deployment, outcome === "ready" ? "ready" : "progressing");
}
