# The namespace, the service account, and every right but that of reading the inventories' objects.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
  - pairs:
      app.kubernetes.io/name: config-sync-stabilizer
resources:
  - namespace.yaml
  - status-writer.yaml
  - leader-election.yaml
