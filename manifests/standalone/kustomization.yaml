# One controller for the whole cluster. See docs/install.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../account
  - ../history
  - ../read-everything
  - ../workload
