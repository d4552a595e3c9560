# For the Prometheus Operator, and for a Grafana that loads labelled ConfigMaps. See docs/metrics.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: config-sync-stabilizer
labels:
  - pairs:
      app.kubernetes.io/name: config-sync-stabilizer
resources:
  - pod-monitor.yaml
  - prometheus-rule.yaml
configMapGenerator:
  - name: config-sync-stabilizer-dashboard
    files: [config-sync-stabilizer.json=dashboard.json]
    options:
      disableNameSuffixHash: true
      labels: { grafana_dashboard: "1" }
