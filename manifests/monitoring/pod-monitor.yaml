apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: config-sync-stabilizer
spec:
  # Each shard is a job of its own.
  jobLabel: app.kubernetes.io/instance
  selector:
    matchLabels:
      app.kubernetes.io/name: config-sync-stabilizer
  podMetricsEndpoints:
    - port: metrics
