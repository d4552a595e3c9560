# Config Connector: https://cloud.google.com/config-connector/docs/how-to/viewing-events
rules:
  - groups: [core.cnrm.cloud.google.com]
    kinds: [ConfigConnector, ConfigConnectorContext]
    checks:
      - { when: status.errors, then: Failed, message: "{status.errors}" }
      - { when: status.healthy == true, then: Current }
      - { when: status.healthy != true, then: InProgress }
    examples:
      - { is: Failed, status: { healthy: false, errors: [error during reconciliation] } }
      - { is: Current, status: { healthy: true } }
      - { is: InProgress, status: { healthy: false } }
      - { is: InProgress, generation: 3, status: { healthy: true, observedGeneration: 2 } }

  - groups: [customize.core.cnrm.cloud.google.com]
    checks:
      - { when: status.errors, then: Failed, message: "{status.errors}" }
      - { when: status.healthy == true, then: Current }
    examples:
      - { is: Failed, status: { healthy: false, errors: [no such container] } }
      - { is: Current, status: { healthy: true } }

  - groups: ["*.cnrm.cloud.google.com"]
    checks:
      - { when: "status.conditions[Ready] == True", then: Current }
      # DependencyNotFound is not among these: the dependency may be applied later in the same commit.
      - when: status.conditions[Ready].reason == UpdateFailed|CreateFailed|DeleteFailed|DependencyInvalid|ManagementConflict
        then: Failed
      - { when: "status.conditions[Ready] != True", then: InProgress }
    examples:
      - { is: Current, conditions: [Ready=True/UpToDate] }
      - { is: Failed, conditions: [Ready=False/UpdateFailed] }
      - { is: InProgress, conditions: [Ready=False/DependencyNotFound] }
      - { is: InProgress, generation: 2, conditions: [Ready=False/UpdateFailed], status: { observedGeneration: 1 } }
      - { is: InProgress }
