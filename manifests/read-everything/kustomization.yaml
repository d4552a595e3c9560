# An inventory may list any kind. To grant less, leave this out and apply the output of `stabilizer rbac`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
  - pairs:
      app.kubernetes.io/name: config-sync-stabilizer
resources:
  - role.yaml
