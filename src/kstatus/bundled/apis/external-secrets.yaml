# External Secrets Operator: https://github.com/external-secrets/external-secrets
rules:
  - groups: [external-secrets.io]
    kinds: [ExternalSecret, PushSecret, SecretStore, ClusterSecretStore]
    checks:
      - { when: "status.conditions[Ready] == True", then: Current }
      # A store's credentials, or the store itself, may be applied later in the same commit.
      - { when: "status.conditions[Ready] != True", then: InProgress }
    examples:
      - { is: Current, conditions: [Ready=True/SecretSynced] }
      - { is: InProgress, conditions: [Ready=False/SecretSyncedError] }
      - { is: InProgress }

  - groups: [external-secrets.io]
    kinds: [ClusterExternalSecret, ClusterPushSecret]
    checks:
      - { each: status.failedNamespaces, when: .namespace, then: Failed, message: "namespace {.namespace}: {.reason}" }
      - { when: "status.conditions[Ready] == True", then: Current }
      - { when: "status.conditions[Ready] != True", then: InProgress }
    examples:
      - is: Failed
        says: "namespace shop: already exists"
        status: { failedNamespaces: [{ namespace: shop, reason: already exists }] }
      - { is: Current, conditions: [Ready=True] }
      - { is: InProgress }
