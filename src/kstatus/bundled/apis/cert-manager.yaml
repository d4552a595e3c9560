# cert-manager: https://github.com/cert-manager/cert-manager
rules:
  - groups: [cert-manager.io, certmanager.k8s.io]
    kinds: [Certificate]
    checks:
      # A renewal runs, and may fail, while the present certificate still matches the spec and is valid.
      - { when: "status.conditions[Ready] == True", then: Current }
      - { when: "status.conditions[Issuing] == True", then: InProgress }
      - { when: "status.conditions[Issuing].reason == Failed|Denied|InvalidRequest", then: Failed }
      - { when: "status.conditions[Ready].reason == ConfigError", then: Failed }
      - &notReady { when: "status.conditions[Ready] != True", then: InProgress }
    examples:
      - { is: Current, conditions: [Ready=True/Ready, Issuing=True/Renewing] }
      - { is: InProgress, conditions: [Ready=False/DoesNotExist, Issuing=True/DoesNotExist] }
      - { is: Failed, conditions: [Ready=False/DoesNotExist, Issuing=False/Failed] }
      - { is: Failed, conditions: [Ready=False/ConfigError] }
      - { is: InProgress, generation: 2, conditions: [Ready=True/Ready@1] }
      - { is: InProgress }

  - groups: [cert-manager.io, certmanager.k8s.io]
    kinds: [Issuer, ClusterIssuer]
    checks:
      - { when: "status.conditions[Ready] == True", then: Current }
      # Other reasons include a CA's Secret that a Certificate of the same commit has yet to create.
      - { when: "status.conditions[Ready].reason == ErrRegisterACMEAccount|InvalidURL|InvalidConfig", then: Failed }
      - *notReady
    examples:
      - { is: Current, conditions: [Ready=True/ACMEAccountRegistered] }
      - { is: Failed, conditions: [Ready=False/ErrRegisterACMEAccount] }
      - { is: InProgress, conditions: [Ready=False/ErrGetKeyPair] }

  - groups: [cert-manager.io]
    kinds: [CertificateRequest]
    checks:
      - { when: "status.conditions[Ready].reason == Failed|Denied", then: Failed }
      - *notReady
    examples:
      - { is: Failed, conditions: [Denied=True, Ready=False/Denied] }
      - { is: InProgress, conditions: [Approved=True] }
      - { is: Current, conditions: [Approved=True, Ready=True/Issued] }
