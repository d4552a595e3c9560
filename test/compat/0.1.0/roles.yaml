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
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: config-sync-stabilizer:status-writer
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "config-sync-stabilizer:status-writer" }
subjects:
  - { kind: ServiceAccount, name: config-sync-stabilizer, namespace: config-sync-stabilizer }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: config-sync-stabilizer:inventory-reader
  labels:
    app.kubernetes.io/name: config-sync-stabilizer
    app.kubernetes.io/component: inventory-reader
rules: []
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: config-sync-stabilizer:inventory-reader
  labels:
    app.kubernetes.io/name: config-sync-stabilizer
    app.kubernetes.io/component: inventory-reader
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: config-sync-stabilizer:inventory-reader
subjects:
  - kind: ServiceAccount
    namespace: config-sync-stabilizer
    name: config-sync-stabilizer
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: config-sync-stabilizer:inventory-reader
  namespace: shop
  labels:
    app.kubernetes.io/name: config-sync-stabilizer
    app.kubernetes.io/component: inventory-reader
rules:
  - apiGroups:
      - ""
    resources:
      - events
      - pods
    verbs:
      - list
  - apiGroups:
      - ""
    resources:
      - configmaps
    verbs:
      - list
      - watch
  - apiGroups:
      - apps
    resources:
      - replicasets
    verbs:
      - list
  - apiGroups:
      - apps
    resources:
      - deployments
    verbs:
      - list
      - watch
  - apiGroups:
      - example.com
    resources:
      - databases
    verbs:
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: config-sync-stabilizer:inventory-reader
  namespace: shop
  labels:
    app.kubernetes.io/name: config-sync-stabilizer
    app.kubernetes.io/component: inventory-reader
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: config-sync-stabilizer:inventory-reader
subjects:
  - kind: ServiceAccount
    namespace: config-sync-stabilizer
    name: config-sync-stabilizer
