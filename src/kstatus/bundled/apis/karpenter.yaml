# Karpenter: https://github.com/kubernetes-sigs/karpenter
rules:
  - groups: [karpenter.sh, karpenter.k8s.aws, karpenter.azure.com]
    kinds: [NodePool, NodeClaim, EC2NodeClass, AKSNodeClass]
    checks:
      - { when: "status.conditions[ValidationSucceeded] == False && kind == NodePool", then: Failed }
      - { when: "status.conditions[Ready] == True", then: Current }
      # Before 1.0, only a NodeClaim had conditions.
      - { when: "status.conditions[Ready] != True && apiVersion ~ /v1$", then: InProgress }
    examples:
      - { is: Failed, conditions: [ValidationSucceeded=False/NodePoolValidationFailed, Ready=False] }
      - { is: Current, kind: NodeClaim, conditions: [Ready=True, Drifted=True] }
      - { is: InProgress, kind: NodeClaim, conditions: [Launched=True] }
