# Prometheus operator: https://github.com/prometheus-operator/prometheus-operator
rules:
  - groups: [monitoring.coreos.com]
    kinds: [Prometheus, PrometheusAgent, Alertmanager, ThanosRuler]
    checks:
      - { when: spec.paused == true, then: Current, message: paused }
      - { when: "status.conditions[Reconciled] == False", then: Failed }
      # Available has a fourth status, Degraded, while only some Pods are ready.
      - { when: "status.conditions[Available] != True", then: InProgress }
      - when: status.updatedReplicas && status.updatedReplicas < status.replicas
        then: InProgress
        message: "{status.updatedReplicas}/{status.replicas} updated"
      - { when: "status.conditions[Available] == True", then: Current }
    examples:
      - { is: Current, spec: { paused: true } }
      - { is: Failed, conditions: [Available=True, Reconciled=False/ReconciliationFailed] }
      - { is: InProgress, conditions: [Available=Degraded/SomePodsNotReady, Reconciled=True] }
      - { is: InProgress, conditions: [Available=True], status: { replicas: 2, updatedReplicas: 1 } }
      - { is: Current, conditions: [Available=True, Reconciled=True] }

  # Their status is written only behind a feature gate, and only once a workload selects them.
  - groups: [monitoring.coreos.com]
    kinds: [ServiceMonitor, PodMonitor, Probe, ScrapeConfig, PrometheusRule, AlertmanagerConfig]
    checks:
      - { each: status.bindings, when: ".conditions[Accepted] == False", then: Failed }
      - { when: "!status.bindings", then: Current, message: exists }
    examples:
      - { is: Failed, status: { bindings: [{ name: main, conditions: [Accepted=False/InvalidConfiguration] }] } }
      - { is: Current, status: { bindings: [{ name: main, conditions: [Accepted=True] }] } }
      - { is: Current }
