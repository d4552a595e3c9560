# Crossplane: https://github.com/crossplane/crossplane-runtime
rules:
  - groups: [pkg.crossplane.io]
    kinds: [Provider, Configuration, Function]
    checks:
      # Healthy is False while a new package's Deployment starts.
      - { when: "status.conditions[Installed] != True", then: InProgress }
      - { when: "status.conditions[Healthy] != True", then: InProgress }
      - { when: "status.conditions[Healthy] == True", then: Current }
    examples:
      - { is: InProgress, conditions: [Installed=False/UnpackingPackage, Healthy=True] }
      - { is: InProgress, conditions: [Installed=True, Healthy=False/UnhealthyPackageRevision] }
      - { is: Current, conditions: [Installed=True, Healthy=True] }

  - groups: [apiextensions.crossplane.io]
    kinds: [CompositeResourceDefinition]
    checks:
      - { when: "status.conditions[Established] != True", then: InProgress }
    examples:
      - { is: InProgress }
      - { is: Current, conditions: [Established=True/WatchingCompositeResource] }

  - groups: ["*.crossplane.io", "*.upbound.io"]
    checks:
      - { when: "status.conditions[Synced].reason == ReconcilePaused", then: Current }
      # The object that it refers to may not have been created yet.
      - when: status.conditions[Synced].message ~ resolve references|referenced (field|Provider)|ProviderConfig.*not.found|has.been.modified
        then: InProgress
      - { when: "status.conditions[Synced] == False", then: Failed }
      - { when: "status.conditions[LastAsyncOperation] == False", then: Failed }
      - { when: "status.conditions[Ready] != True && spec.forProvider", then: InProgress }
      - { when: "status.conditions[Ready] != True && status.conditions[Synced]", then: InProgress }
      # Ready keeps its generation while the resource stays available, and Synced follows the spec.
      - { when: "status.conditions[Synced] == True", then: Current }
    examples:
      - { is: Current, conditions: [Synced=False/ReconcilePaused] }
      - is: InProgress
        conditions: [{ type: Synced, status: "False", reason: ReconcileError, message: cannot resolve references }]
      - { is: Failed, conditions: [Ready=True/Available, Synced=False/ReconcileError] }
      - { is: Failed, conditions: [Synced=True, LastAsyncOperation=False/AsyncCreateFailure] }
      - { is: InProgress, spec: { forProvider: { region: eu-west-1 } } }
      - { is: InProgress, conditions: [Synced=True/ReconcileSuccess] }
      - { is: Current, generation: 2, conditions: [Ready=True/Available@1, Synced=True/ReconcileSuccess@2] }
      - { is: Current, kind: Composition }
