apiVersion: v1
kind: Namespace
metadata:
  name: config-sync-stabilizer
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: config-sync-stabilizer
  namespace: config-sync-stabilizer
