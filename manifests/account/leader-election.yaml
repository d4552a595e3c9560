apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: config-sync-stabilizer:leader-election
  namespace: config-sync-stabilizer
rules:
  # Not limited by name, since each shard has a Lease of its own.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: config-sync-stabilizer:leader-election
  namespace: config-sync-stabilizer
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: "config-sync-stabilizer:leader-election" }
subjects:
  - { kind: ServiceAccount, name: config-sync-stabilizer, namespace: config-sync-stabilizer }
