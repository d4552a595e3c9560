# GKE networking: https://github.com/GoogleCloudPlatform/gke-networking-api and gke-gateway-api
rules:
  - groups: [networking.gke.io]
    kinds: [ManagedCertificate]
    checks:
      - { when: status.certificateStatus == Active, then: Current }
      - { when: status.certificateStatus == ProvisioningFailedPermanently|RenewalFailed, then: Failed }
      - { each: status.domainStatus, when: .status == FailedCaaForbidden, then: Failed }
      # Google tries these again. FailedNotVisible is usual until DNS points at the new load balancer.
      - { each: status.domainStatus, when: .status ~ ^Failed, then: InProgress }
      - { when: status.certificateStatus != Active, then: InProgress }
    examples:
      - { is: Current, status: { certificateStatus: Active } }
      - { is: Failed, status: { certificateStatus: ProvisioningFailedPermanently } }
      - { is: Failed, status: { domainStatus: [{ domain: a.example, status: FailedCaaForbidden }] } }
      - is: InProgress
        says: "b.example: status is FailedNotVisible"
        status:
          certificateStatus: Provisioning
          domainStatus: [{ domain: a.example, status: Active }, { domain: b.example, status: FailedNotVisible }]
      - { is: InProgress, status: { certificateStatus: Provisioning } }

  - groups: [networking.gke.io]
    kinds: [GCPBackendPolicy, GCPGatewayPolicy, HealthCheckPolicy, GCPSessionAffinityPolicy, LBPolicy]
    checks:
      - { each: status.ancestors, when: ".conditions[Attached].reason == Invalid|Conflicted", then: Failed }
      - { each: status.ancestors, when: ".conditions[Attached] == False|Unknown", then: InProgress }
      - { when: "status.conditions[Attached].reason == Invalid|Conflicted", then: Failed }
      - { when: "status.conditions[Attached] == False|Unknown", then: InProgress }
      - { when: "status.conditions[Attached] == True", then: Current }
    examples:
      - { is: Failed, status: { ancestors: [{ conditions: [Attached=False/Invalid] }] } }
      - { is: InProgress, status: { ancestors: [{ conditions: [Attached=False/TargetNotFound] }] } }
      - {
          is: Current,
          status: { ancestors: [{ controllerName: networking.gke.io/gateway, conditions: [Attached=True] }] },
        }
      - { is: Failed, conditions: [Attached=False/Conflicted] }
      - { is: InProgress, conditions: [Attached=False/TargetNotFound] }
      - { is: Current, conditions: [Attached=True/Attached] }

  - groups: [networking.gke.io]
    kinds: [GCPFirewall]
    checks:
      - { when: "status.conditions[Enforced] == True", then: Current }
      - { when: "status.conditions[Enforced].reason == Invalid|XPNPermissionError", then: Failed }
      - { when: "status.conditions[Enforced] != True", then: InProgress }
    examples:
      - { is: Current, conditions: [Enforced=True/Synchronized] }
      - { is: Failed, conditions: [Enforced=False/Invalid] }
      - { is: InProgress, conditions: [Enforced=False/SyncError] }

  - groups: [networking.gke.io]
    kinds: [MultiClusterIngress]
    checks:
      - { when: status.VIP, then: Current }
      - { when: "!status.VIP", then: InProgress }
    examples:
      - { is: Current, status: { VIP: 192.0.2.7 } }
      - { is: InProgress }

  # Settings that an Ingress reads. Their schemas declare a status that is never written.
  - groups: [networking.gke.io, cloud.google.com]
    kinds: [FrontendConfig, BackendConfig]
    checks:
      - { then: Current, message: exists }
    examples:
      - { is: Current }
