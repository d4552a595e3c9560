# CloudNativePG: https://github.com/cloudnative-pg/cloudnative-pg
rules:
  - groups: [postgresql.cnpg.io]
    kinds: [Cluster]
    checks:
      - { when: "status.conditions[cnpg.io/hibernation] == True", then: Current }
      - { when: status.phase == Cluster in healthy state, then: Current }
      - when: status.phase ~ unrecoverable|^Invalid|^Unable to create|missing architecture
        then: Failed
        message: &phase "{status.phase}: {status.phaseReason}"
      - { when: status.phase, then: InProgress, message: *phase }
      - { when: "!status.phase", then: InProgress }
    examples:
      - { is: Current, conditions: [cnpg.io/hibernation=True/Hibernated] }
      - { is: Current, status: { phase: Cluster in healthy state } }
      - { is: Failed, status: { phase: Cluster is unrecoverable and needs manual intervention } }
      - { is: InProgress, says: Failing over, status: { phase: Failing over } }
      - { is: InProgress }

  - groups: [postgresql.cnpg.io]
    kinds: [Backup]
    checks:
      - { when: status.phase == completed, then: Current }
      - {
          when: status.phase == failed|invalid backup definition,
          then: Failed,
          message: "{status.phase}: {status.error}",
        }
      - { when: status.phase != completed, then: InProgress }
    examples:
      - { is: Current, status: { phase: completed } }
      - { is: Failed, status: { phase: failed } }
      - { is: InProgress, status: { phase: running } }

  - groups: [postgresql.cnpg.io]
    kinds: [Database, Publication, Subscription]
    checks:
      - { when: status.applied == true, then: Current }
      - { when: status.applied != true, then: InProgress }
    examples:
      - { is: Current, status: { applied: true } }
      - { is: InProgress, status: { applied: false, message: role does not exist } }
