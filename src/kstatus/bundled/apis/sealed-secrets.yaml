# Sealed Secrets.
# A controller may run with status updates off, so a missing status is left to the conventions.
rules:
  - groups: [bitnami.com]
    kinds: [SealedSecret]
    checks:
      - { when: "status.conditions[Synced] == True", then: Current }
      - { when: "status.conditions[Synced] == False", then: Failed }
    examples:
      - { is: Current, conditions: [Synced=True] }
      - { is: Failed, conditions: [Synced=False] }
