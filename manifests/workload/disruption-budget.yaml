apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: config-sync-stabilizer
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: config-sync-stabilizer
