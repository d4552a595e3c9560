# Elastic Cloud on Kubernetes: https://github.com/elastic/cloud-on-k8s
# Every application starts as red, so red is not a failure.
rules:
  - groups: [elasticsearch.k8s.elastic.co]
    kinds: [Elasticsearch]
    checks:
      - { when: status.phase == Invalid|Stalled, then: Failed }
      - { when: status.phase != Ready, then: InProgress }
      - when: status.availableNodes < spec.nodeSets[*].count
        then: InProgress
        message: fewer than its {spec.nodeSets[*].count} nodes are available
      # One node has nowhere to put a replica shard, and stays yellow.
      - { when: "status.health == yellow && spec.nodeSets[*].count == 1", then: Current }
      - &notGreen { when: status.health != green, then: InProgress }
      - &green { when: status.health == green, then: Current }
    examples:
      - { is: Failed, status: { phase: Invalid } }
      - { is: InProgress, status: { phase: ApplyingChanges, health: green } }
      - is: InProgress
        spec: { nodeSets: [{ count: 3 }, { count: 2 }] }
        status: { phase: Ready, health: green, availableNodes: 4 }
      - { is: Current, spec: { nodeSets: [{ count: 1 }] }, status: { phase: Ready, health: yellow, availableNodes: 1 } }
      - { is: InProgress, status: { phase: Ready, health: red } }
      - { is: Current, status: { phase: Ready, health: green } }

  - groups: ["*.k8s.elastic.co"]
    kinds: [Agent, ApmServer, Beat, ElasticMapsServer, EnterpriseSearch, Kibana, Logstash]
    checks:
      - { when: status.associationStatus == Pending|Failed, then: InProgress }
      - *notGreen
      - *green
    examples:
      - { is: InProgress, status: { health: green, associationStatus: Pending } }
      - { is: InProgress, status: { health: red } }
      - { is: Current, status: { health: green, associationStatus: Established } }
