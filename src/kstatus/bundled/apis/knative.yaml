# Knative: https://github.com/knative/specs/blob/main/specs/common/error-signalling.md
rules:
  - groups: [serving.knative.dev]
    checks:
      # In Serving, work under way is Unknown, and False is a failure.
      - &ready { when: "status.conditions[Ready] == True", then: Current }
      - { when: "status.conditions[Ready] == False", then: Failed }
      - &notReady { when: "status.conditions[Ready] != True", then: InProgress }
    examples:
      - { is: Current, conditions: [Active=False/NoTraffic, Ready=True] }
      - { is: Failed, conditions: [Ready=False/RevisionFailed] }
      - { is: InProgress, conditions: [Ready=Unknown/RevisionMissing] }

  # These say False while they wait for a sink, a broker or their Deployments.
  - groups: [operator.knative.dev, eventing.knative.dev, messaging.knative.dev, sources.knative.dev, flows.knative.dev]
    kinds:
      [
        KnativeServing,
        KnativeEventing,
        Broker,
        Trigger,
        Channel,
        InMemoryChannel,
        Subscription,
        ApiServerSource,
        ContainerSource,
        PingSource,
        SinkBinding,
        KafkaSource,
        Sequence,
        Parallel,
      ]
    checks: [*ready, *notReady]
    examples:
      - { is: Current, conditions: [Ready=True] }
      - { is: InProgress, conditions: [InstallSucceeded=True, Ready=False/NotReady] }
