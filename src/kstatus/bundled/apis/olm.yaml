# Operator Lifecycle Manager: https://github.com/operator-framework/api
rules:
  - groups: [operators.coreos.com]
    kinds: [Subscription]
    checks:
      - { when: "status.conditions[InstallPlanFailed] == True", then: Failed }
      - { when: "status.conditions[BundleUnpackFailed] == True", then: Failed }
      - { when: status.state == UpgradeFailed, then: Failed }
      # Resolution fails until a new catalog is serving.
      - { when: "status.conditions[ResolutionFailed] == True", then: InProgress }
      - { when: "!status.installedCSV", then: InProgress }
      - { when: status.state == AtLatestKnown, then: Current }
      - when: status.conditions[InstallPlanPending].reason == RequiresApproval
        then: Current
        message: "{status.installedCSV} is installed, and an upgrade waits for approval"
      - { when: status.state != AtLatestKnown, then: InProgress }
    examples:
      - { is: Failed, conditions: [InstallPlanFailed=True/InstallComponentFailed] }
      - { is: Failed, conditions: [BundleUnpackFailed=True] }
      - { is: Failed, status: { state: UpgradeFailed } }
      - { is: InProgress, conditions: [ResolutionFailed=True/ConstraintsNotSatisfiable] }
      - { is: InProgress, conditions: [InstallPlanPending=True/RequiresApproval] }
      - { is: Current, status: { state: AtLatestKnown, installedCSV: db.v1 } }
      - { is: Current, conditions: [InstallPlanPending=True/RequiresApproval], status: { installedCSV: db.v1 } }
      - { is: InProgress, status: { state: UpgradePending, installedCSV: db.v1 } }

  - groups: [operators.coreos.com]
    kinds: [ClusterServiceVersion, InstallPlan]
    checks:
      - { when: status.phase == Succeeded|Complete, then: Current }
      - { when: status.phase == Failed, then: Failed }
      - { when: status.phase != Succeeded, then: InProgress }
    examples:
      - { is: Current, status: { phase: Succeeded } }
      - { is: Failed, status: { phase: Failed } }
      - { is: InProgress, status: { phase: InstallReady } }

  - groups: [operators.coreos.com]
    kinds: [CatalogSource]
    checks:
      - { when: status.connectionState.lastObservedState == READY, then: Current }
      - { when: status.connectionState.lastObservedState != READY, then: InProgress }
    examples:
      - { is: Current, status: { connectionState: { lastObservedState: READY } } }
      - { is: InProgress, status: { connectionState: { lastObservedState: TRANSIENT_FAILURE } } }
