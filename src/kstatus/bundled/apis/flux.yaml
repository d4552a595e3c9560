# Flux's controllers.
rules:
  - groups: [notification.toolkit.fluxcd.io]
    kinds: [Alert, Provider]
    checks:
      - { when: "!status.conditions", then: Current, message: exists }
    examples:
      - { is: Current }
      - { is: InProgress, conditions: [Ready=False/ValidationFailed] }

  - groups: ["*.toolkit.fluxcd.io"]
    # A suspended object's new generation is never observed.
    ownGeneration: true
    checks:
      - { when: spec.suspend == true, then: Current, message: suspended }
      - { when: spec.type == oci && kind == HelmRepository, then: Current, message: an OCI repository has no status }
      - { when: "status.conditions[Stalled] == True", then: Failed }
      # Flux tries again until it says Stalled. Ready has the cause, and Reconciling only says that it is trying.
      - { when: "status.conditions[Ready] != True", then: InProgress }
      - { when: "status.conditions[Reconciling] == True", then: InProgress }
      - when: status.observedGeneration && status.observedGeneration < metadata.generation
        then: InProgress
        message: generation {metadata.generation} is not observed yet
      - { when: "status.conditions[Ready] == True", then: Current }
    examples:
      - { is: Current, generation: 3, spec: { suspend: true }, status: { observedGeneration: 2 } }
      - { is: Current, kind: HelmRepository, spec: { type: oci } }
      - { is: Failed, conditions: [Ready=False/UpgradeFailed, Stalled=True/RetriesExceeded] }
      - { is: InProgress, generation: 2, conditions: [Stalled=True/RetriesExceeded@1] }
      - is: InProgress
        says: "Ready is False: BuildFailed"
        conditions: [Reconciling=True/ProgressingWithRetry, Ready=False/BuildFailed]
      - { is: InProgress, conditions: [Reconciling=True/Progressing, Ready=True] }
      - { is: InProgress, generation: 2, conditions: [Ready=True], status: { observedGeneration: 1 } }
      - { is: Current, conditions: [Ready=True/Succeeded@1], status: { observedGeneration: 1 } }
