apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: config-sync-stabilizer:status-writer
rules:
  - apiGroups: [configsync.gke.io]
    resources: [rootsyncs, reposyncs]
    verbs: [list, watch]
  - apiGroups: [configsync.gke.io]
    resources: [rootsyncs/status, reposyncs/status]
    verbs: [patch]
  - apiGroups: [kpt.dev]
    resources: [resourcegroups]
    verbs: [list, watch]
  - apiGroups: [kpt.dev]
    resources: [resourcegroups/status]
    verbs: [patch]
  # Their schemas say how a status must be patched.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: [rootsyncs.configsync.gke.io, reposyncs.configsync.gke.io, resourcegroups.kpt.dev]
    verbs: [list, watch]
  # A custom resource's schema says whether it is meant to have a status.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  # Used only where ../history is installed.
  - apiGroups: [config-sync-stabilizer.io]
    resources: [rollouthistories]
    verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: config-sync-stabilizer:status-writer
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "config-sync-stabilizer:status-writer" }
subjects:
  - { kind: ServiceAccount, name: config-sync-stabilizer, namespace: config-sync-stabilizer }
