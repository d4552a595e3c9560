# KEDA: https://github.com/kedacore/keda
rules:
  - groups: [keda.sh]
    kinds: [ScaledObject, ScaledJob]
    checks:
      - { when: "status.conditions[Paused] == True", then: Current }
      # Its checks fail too while the target or the event source is still coming up.
      - { when: "status.conditions[Ready] != True", then: InProgress }
      - { when: "status.conditions[Fallback] == True", then: InProgress }
      - { when: "status.conditions[Ready] == True", then: Current }
    examples:
      - { is: Current, conditions: [Ready=Unknown, Paused=True] }
      - { is: InProgress, conditions: [Ready=False/ScaledObjectCheckFailed] }
      - { is: InProgress, conditions: [Ready=True, Fallback=True/FallbackExists] }
      - { is: Current, conditions: [Ready=True, Active=False/ScalerNotActive, Fallback=Unknown] }

  - groups: [keda.sh]
    kinds: [TriggerAuthentication, ClusterTriggerAuthentication]
    checks:
      - { then: Current, message: exists }
    examples:
      - { is: Current }
