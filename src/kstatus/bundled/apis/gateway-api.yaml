# Gateway API: https://github.com/kubernetes-sigs/gateway-api
# A missing object may be applied later in the same commit, so an unresolved reference is InProgress.
rules:
  - groups: [gateway.networking.k8s.io]
    kinds: [GatewayClass]
    checks:
      - { when: "status.conditions[Accepted] == True", then: Current }
      - when: status.conditions[Accepted] == False && status.conditions[Accepted].reason != Pending|Waiting
        then: Failed
      - { when: "status.conditions[Accepted] != True", then: InProgress }
    examples:
      - { is: Current, conditions: [Accepted=True/Accepted@1] }
      - { is: Failed, conditions: [Accepted=False/InvalidParameters] }
      - { is: InProgress, conditions: [Accepted=Unknown/Pending] }
      - { is: InProgress, generation: 2, conditions: [Accepted=True/Accepted@1] }

  - groups: [gateway.networking.k8s.io, gateway.networking.x-k8s.io]
    kinds: [Gateway, ListenerSet, XListenerSet]
    checks:
      - each: status.listeners
        when: .conditions[ResolvedRefs] == False && .conditions[ResolvedRefs].reason != InvalidRouteKinds
        then: InProgress
      - when: status.conditions[Accepted] == False && status.conditions[Accepted].reason != Pending|NotReconciled
        then: Failed
      - { each: status.listeners, when: ".conditions[Conflicted] == True", then: Failed }
      - { each: status.listeners, when: ".conditions[ResolvedRefs] == False", then: Failed }
      - each: status.listeners
        when: .conditions[Accepted] == False && .conditions[Accepted].reason != Pending
        then: Failed
      - { when: "status.conditions[ResolvedRefs] == False", then: InProgress }
      - { each: status.listeners, when: ".conditions[Programmed] == False|Unknown", then: InProgress }
      - { when: "status.conditions[Programmed] == True", then: Current }
      # Before Programmed existed, Ready meant the same.
      - { when: "status.conditions[Ready] == True && !status.conditions[Programmed]", then: Current }
      - { when: "status.conditions[Programmed] != True", then: InProgress }
    examples:
      - is: InProgress
        says: "https: ResolvedRefs is False: InvalidCertificateRef"
        conditions: [Accepted=False/ListenersNotValid]
        status: { listeners: [{ name: https, conditions: [ResolvedRefs=False/InvalidCertificateRef] }] }
      - { is: Failed, conditions: [Accepted=False/UnsupportedAddress] }
      - is: Failed
        conditions: &programmed [Accepted=True, Programmed=True]
        status: { listeners: [{ name: a, conditions: *programmed }, { name: b, conditions: [Conflicted=True] }] }
      - { is: Failed, status: { listeners: [{ conditions: [ResolvedRefs=False/InvalidRouteKinds] }] } }
      - {
          is: Failed,
          conditions: *programmed,
          status: { listeners: [{ conditions: [Accepted=False/PortUnavailable] }] },
        }
      - { is: InProgress, conditions: [Programmed=True, ResolvedRefs=False/RefNotPermitted] }
      - { is: InProgress, conditions: *programmed, status: { listeners: [{ conditions: [Programmed=False/Pending] }] } }
      - { is: Current, conditions: *programmed }
      - { is: Current, conditions: [Ready=True] }
      - { is: InProgress, conditions: [Accepted=True, Programmed=False/AddressNotAssigned] }

  - groups: [gateway.networking.k8s.io]
    kinds: [HTTPRoute, GRPCRoute, TLSRoute, TCPRoute, UDPRoute]
    checks:
      - { when: "!status.parents && spec.parentRefs", then: InProgress, message: no parent has accepted it yet }
      - each: status.parents
        when: .conditions[Accepted] == False && .conditions[Accepted].reason != Pending
        then: Failed
      - { each: status.parents, when: ".conditions[PartiallyInvalid] == True", then: Failed }
      - {
          each: status.parents,
          when: ".conditions[ResolvedRefs].reason == InvalidKind|UnsupportedProtocol",
          then: Failed,
        }
      - { each: status.parents, when: ".conditions[ResolvedRefs] == False|Unknown", then: InProgress }
      - { each: status.parents, when: ".conditions[Accepted] != True", then: InProgress }
      # Reconciled is GKE's word for Programmed.
      - { each: status.parents, when: ".conditions[Programmed] == False|Unknown", then: InProgress }
      - { each: status.parents, when: ".conditions[Reconciled] == False|Unknown", then: InProgress }
      - each: status.parents
        when: .conditions[Accepted].observedGeneration && .conditions[Accepted].observedGeneration < metadata.generation
        then: InProgress
      - { when: status.parents, then: Current, message: accepted by its parents }
    examples:
      - { is: InProgress, spec: { parentRefs: [{ name: public }] } }
      - is: Failed
        says: "internal: Accepted is False: NotAllowedByListeners"
        status:
          parents:
            - { parentRef: { name: public }, conditions: [Accepted=True] }
            - { parentRef: { name: internal }, conditions: [Accepted=False/NotAllowedByListeners] }
      - { is: Failed, status: { parents: [{ conditions: [Accepted=True, PartiallyInvalid=True] }] } }
      - { is: Failed, status: { parents: [{ conditions: [Accepted=True, ResolvedRefs=False/InvalidKind] }] } }
      - { is: InProgress, status: { parents: [{ conditions: [Accepted=True, ResolvedRefs=False/BackendNotFound] }] } }
      - { is: InProgress, status: { parents: [{ conditions: [] }] } }
      - { is: InProgress, status: { parents: [{ conditions: [Accepted=True, Programmed=False] }] } }
      - { is: InProgress, status: { parents: [{ conditions: [Accepted=True, Reconciled=False] }] } }
      - is: InProgress
        generation: 2
        status:
          parents:
            - { controllerName: a.example/gateway, conditions: [Accepted=True@2] }
            - { controllerName: b.example/gateway, conditions: [Accepted=True@1] }
      - is: Current
        generation: 2
        status:
          parents:
            - { controllerName: a.example/gateway, conditions: [Accepted=False/NoMatchingParent@1] }
            - { controllerName: a.example/gateway, conditions: [Accepted=True@2, ResolvedRefs=True@2] }

  - groups: [gateway.networking.k8s.io, gateway.networking.x-k8s.io]
    kinds: [BackendTLSPolicy, BackendLBPolicy, XBackendTrafficPolicy]
    # The conventions read the rest of `status.ancestors`.
    checks:
      - { each: status.ancestors, when: ".conditions[Accepted].reason == Invalid|Conflicted", then: Failed }
      - { each: status.ancestors, when: ".conditions[Accepted] != True", then: InProgress }
    examples:
      - { is: Failed, status: { ancestors: [{ conditions: [Accepted=False/Conflicted] }] } }
      - { is: InProgress, status: { ancestors: [{ conditions: [] }] } }
      - { is: Current, status: { ancestors: [{ conditions: [Accepted=True, ResolvedRefs=True] }] } }
