# Whoever may view a namespace may read its histories.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: config-sync-stabilizer:history-viewer
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [config-sync-stabilizer.io]
    resources: [rollouthistories]
    verbs: [get, list, watch]
---
# For sidecars. Bind it to a reconciler's service account, in the namespace of its sync.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: config-sync-stabilizer:history-writer
rules:
  - apiGroups: [config-sync-stabilizer.io]
    resources: [rollouthistories]
    verbs: [get, create, update]
