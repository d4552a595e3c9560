# The RolloutHistory CRD and its roles. See docs/history.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
  - pairs:
      app.kubernetes.io/name: config-sync-stabilizer
resources:
  - crd.yaml
  - roles.yaml
