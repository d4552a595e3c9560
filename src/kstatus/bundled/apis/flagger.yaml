# Flagger: https://github.com/fluxcd/flagger
rules:
  - groups: [flagger.app]
    kinds: [Canary]
    checks:
      - { when: status.phase == Initialized|Succeeded, then: Current }
      - { when: status.phase == Failed, then: Failed, message: "rolled back: {status.conditions[Promoted].message}" }
      - { when: status.phase != Succeeded, then: InProgress }
    examples:
      - { is: Current, status: { phase: Initialized } }
      - { is: Failed, status: { phase: Failed } }
      - { is: InProgress, status: { phase: WaitingPromotion } }
