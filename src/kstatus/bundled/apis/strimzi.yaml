# Strimzi.
rules:
  - groups: [kafka.strimzi.io]
    kinds:
      [Kafka, KafkaBridge, KafkaConnect, KafkaConnector, KafkaMirrorMaker, KafkaMirrorMaker2, KafkaTopic, KafkaUser]
    checks:
      - { when: "status.conditions[ReconciliationPaused] == True", then: Current }
      # The reason is the name of a Java exception. The operator retries, and timeouts are usual on a first start.
      - { when: "status.conditions[NotReady].reason ~ ^Invalid && status.conditions[NotReady] == True", then: Failed }
      - { when: "status.conditions[NotReady] == True", then: InProgress }
      - { when: "status.conditions[Ready] != True", then: InProgress }
      - { when: "status.conditions[Ready] == True", then: Current }
    examples:
      - { is: Current, conditions: [ReconciliationPaused=True] }
      - { is: Failed, conditions: [NotReady=True/InvalidResourceException] }
      - { is: InProgress, conditions: [NotReady=True/Creating] }
      - { is: InProgress }
      - { is: Current, conditions: [Warning=True/KafkaStorage, Ready=True] }
