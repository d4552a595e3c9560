# Argo Workflows, and Rollouts: https://github.com/argoproj/argo-rollouts
rules:
  - groups: [argoproj.io]
    kinds: [Rollout]
    checks:
      - when: status.workloadObservedGeneration && metadata.annotations[rollout.argoproj.io/workload-generation] &&
          status.workloadObservedGeneration != metadata.annotations[rollout.argoproj.io/workload-generation]
        then: InProgress
        message: the change to its workload is not observed yet
      - { when: status.phase == Degraded, then: Failed }
      - { when: status.phase == Healthy, then: Current }
      # A paused canary still runs the old version in part.
      - { when: status.phase, then: InProgress }
      # Releases before 1.0 have no phase.
      - { when: "status.conditions[InvalidSpec] == True", then: Failed }
      - { when: "status.conditions[Progressing].reason == ProgressDeadlineExceeded|RolloutAborted", then: Failed }
      - { when: "status.conditions[Progressing].reason != NewReplicaSetAvailable", then: InProgress }
      - { when: "status.conditions[Available] != True", then: InProgress }
      - { when: "status.conditions[Available] == True", then: Current }
    examples:
      - is: InProgress
        annotations: { rollout.argoproj.io/workload-generation: "5" }
        status: { phase: Healthy, workloadObservedGeneration: "4" }
      - { is: Failed, status: { phase: Degraded, message: RolloutAborted } }
      - { is: Current, generation: 7, status: { phase: Healthy, observedGeneration: "7" } }
      - { is: InProgress, generation: 8, status: { phase: Healthy, observedGeneration: "7" } }
      - { is: InProgress, status: { phase: Paused } }
      - { is: Failed, conditions: [InvalidSpec=True] }
      - { is: Failed, conditions: [Progressing=False/ProgressDeadlineExceeded] }
      - { is: InProgress }
      - { is: InProgress, conditions: [Progressing=True/NewReplicaSetAvailable, Available=False] }
      - is: Current
        conditions: [Progressing=True/NewReplicaSetAvailable, Available=True]
        status: { observedGeneration: 6f59c8b7d4 }

  - groups: [argoproj.io]
    kinds: [Workflow, AnalysisRun, Experiment]
    checks:
      - { when: status.phase == Succeeded|Successful, then: Current }
      - { when: status.phase == Failed|Error, then: Failed }
      - { when: status.phase != Succeeded, then: InProgress }
    examples:
      - { is: Current, status: { phase: Succeeded } }
      - { is: Failed, status: { phase: Error } }
      - { is: InProgress, status: { phase: Running } }
      - { is: InProgress, kind: AnalysisRun, status: { phase: Inconclusive } }

  - groups: [argoproj.io]
    kinds: [CronWorkflow]
    checks:
      - { when: "status.conditions[SpecError] == True", then: Failed }
      - { when: "status.conditions[SubmissionError] == True", then: Failed }
      - { then: Current, message: scheduled }
    examples:
      - { is: Failed, conditions: [SpecError=True] }
      - { is: Failed, conditions: [SubmissionError=True] }
      - { is: Current }
