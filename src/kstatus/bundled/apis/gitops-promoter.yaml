# GitOps Promoter: https://github.com/argoproj-labs/gitops-promoter
# Ready says only that the last reconcile had no error. Other fields say whether a change has reached its environments.
rules:
  - groups: [promoter.argoproj.io]
    # A CommitStatus's phase is the value that it publishes, not its own state.
    kinds: [ArgoCDCommitStatus, CommitStatus, PullRequest, GitRepository, ScmProvider, ClusterScmProvider]
    checks:
      - &notReady { when: "status.conditions[Ready] != True", then: InProgress }
      - &ready { when: "status.conditions[Ready] == True", then: Current }
    examples:
      - { is: InProgress }
      - { is: Current, kind: CommitStatus, conditions: [Ready=True], status: { phase: pending } }

  - groups: [promoter.argoproj.io]
    kinds: [GitCommitStatus, TimedCommitStatus, WebRequestCommitStatus]
    checks:
      - *notReady
      - { each: status.environments, when: .phase == pending|failure, then: InProgress }
      - *ready
    examples:
      - { is: InProgress, conditions: [Ready=False/ReconciliationError] }
      - { is: InProgress, conditions: [Ready=True], status: { environments: [{ branch: prod, phase: pending }] } }
      - { is: Current, conditions: [Ready=True], status: { environments: [{ branch: prod, phase: success }] } }

  - groups: [promoter.argoproj.io]
    kinds: [PromotionStrategy, ChangeTransferPolicy]
    checks:
      - *notReady
      - {
          when: status.active.dry.sha != status.proposed.dry.sha,
          then: InProgress,
          message: a change is not promoted yet,
        }
      - each: status.environments
        when: .active.dry.sha != .proposed.dry.sha
        then: InProgress
        message: a change is not promoted yet
      - *ready
    examples:
      - { is: InProgress }
      - {
          is: InProgress,
          conditions: [Ready=True],
          status: &behind { active: { dry: { sha: a1 } }, proposed: { dry: { sha: b2 } } },
        }
      - { is: InProgress, conditions: [Ready=True], status: { environments: [*behind] } }
      - { is: Current, conditions: [Ready=True] }
