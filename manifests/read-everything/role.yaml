apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: config-sync-stabilizer:read-everything
rules:
  # No `get`, which on every resource would include Pods' logs and the proxies to nodes, Pods and Services.
  - apiGroups: ["*"]
    resources: ["*"]
    verbs: [list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: config-sync-stabilizer:read-everything
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "config-sync-stabilizer:read-everything" }
subjects:
  - { kind: ServiceAccount, name: config-sync-stabilizer, namespace: config-sync-stabilizer }
