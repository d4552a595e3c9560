# Two replicas, of which one writes. A sharded fleet has this once for each shard.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: config-sync-stabilizer
labels:
  - includeSelectors: true
    pairs:
      app.kubernetes.io/name: config-sync-stabilizer
      app.kubernetes.io/instance: config-sync-stabilizer
resources:
  - deployment.yaml
  - disruption-budget.yaml
