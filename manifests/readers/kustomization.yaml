# Roles for whoever runs `status`, `wait` or `history`. Bind them for the whole cluster for a pipeline, or in one
# namespace for a tenant. See docs/ci.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
  - pairs:
      app.kubernetes.io/name: config-sync-stabilizer
resources:
  - roles.yaml
