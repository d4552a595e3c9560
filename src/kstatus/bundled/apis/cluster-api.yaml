# Cluster API: https://github.com/kubernetes-sigs/cluster-api
rules:
  - groups: [cluster.x-k8s.io]
    kinds: [Cluster, Machine, MachineDeployment, MachinePool]
    checks:
      - &paused { when: spec.paused == true, then: Current, message: paused }
      - &failure { when: status.failureMessage, then: Failed, message: "{status.failureMessage}" }
      - { when: status.phase == Failed, then: Failed }
      - &severe { when: "status.conditions[Ready].severity == Error", then: Failed }
      - { when: "status.conditions[Ready] == False|Unknown", then: InProgress }
      - { when: "status.conditions[Available] == False|Unknown", then: InProgress }
      - { when: "status.conditions[RollingOut] == True", then: InProgress }
      - { when: status.phase == Provisioned && kind == Cluster, then: Current }
      - { when: status.phase != Running, then: InProgress }
      - when: status.updatedReplicas && status.updatedReplicas < spec.replicas
        then: InProgress
        message: "{status.updatedReplicas}/{spec.replicas} updated"
      - { when: status.phase == Running, then: Current }
    examples:
      - { is: Current, spec: { paused: true } }
      - { is: Failed, status: { failureMessage: quota exceeded } }
      - { is: Failed, status: { phase: Failed } }
      - { is: Failed, conditions: [{ type: Ready, status: "False", severity: Error }] }
      - { is: InProgress, conditions: [Ready=False/WaitingForControlPlane], status: { phase: Provisioned } }
      - { is: InProgress, conditions: [Available=False/NotAvailable], status: { phase: Provisioned } }
      - { is: InProgress, conditions: [Available=True, RollingOut=True], status: { phase: Provisioned } }
      - { is: Current, conditions: [Ready=True], status: { phase: Provisioned } }
      - { is: InProgress, kind: Machine, status: { phase: Provisioned } }
      - {
          is: InProgress,
          kind: MachineDeployment,
          spec: { replicas: 3 },
          status: { phase: Running, updatedReplicas: 1 },
        }
      - { is: Current, kind: Machine, status: { phase: Running } }

  - groups: [cluster.x-k8s.io]
    kinds: [MachineHealthCheck]
    checks:
      - when: status.currentHealthy < status.expectedMachines
        then: InProgress
        message: fewer than its {status.expectedMachines} machines are healthy
      - { when: status.expectedMachines, then: Current, message: its machines are healthy }
    examples:
      - { is: InProgress, status: { currentHealthy: 2, expectedMachines: 3 } }
      - { is: Current, status: { currentHealthy: 3, expectedMachines: 3 } }

  # Cluster API's contract requires these fields of every provider.
  - groups: ["*.cluster.x-k8s.io"]
    checks: [*paused, *failure, *severe]
    examples:
      - { is: Current, spec: { paused: true }, status: { ready: false } }
      - { is: Failed, status: { ready: false, failureMessage: subnet not found } }
      - { is: Failed, conditions: [{ type: Ready, status: "False", severity: Error }] }
      - { is: InProgress, status: { ready: false } }
