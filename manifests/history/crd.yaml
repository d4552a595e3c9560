# Every object keeps unknown fields, and no value is an enum, so that a later version can add to the format, and this
# one can still write what that has stored.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: rollouthistories.config-sync-stabilizer.io
spec:
  group: config-sync-stabilizer.io
  scope: Namespaced
  names:
    kind: RolloutHistory
    listKind: RolloutHistoryList
    plural: rollouthistories
    singular: rollouthistory
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - { name: Commit, type: string, jsonPath: ".rollouts[0].commit" }
        - { name: Reason, type: string, jsonPath: ".rollouts[0].reason" }
        - { name: Started, type: date, jsonPath: ".rollouts[0].startedAt" }
        - { name: Last good, type: string, jsonPath: .lastGood }
        - { name: Outcome, type: string, jsonPath: ".rollouts[0].outcome", priority: 1 }
        - { name: Failing for, type: date, jsonPath: .failingSince.time, priority: 1 }
      schema:
        openAPIV3Schema:
          description: The past rollouts of the RootSync or RepoSync of the same name. Every time is in RFC 3339.
          type: object
          x-kubernetes-preserve-unknown-fields: true
          properties:
            lastGood:
              description: The commit of the newest rollout whose last reason is Succeeded.
              type: string
            failingSince:
              description: The first failure since the sync was last Succeeded.
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                time: { type: string }
                commit: { type: string }
            observedResourceVersion:
              description: The sync's resourceVersion at the last condition that was recorded.
              type: string
            rollouts:
              description: The last 50, newest first. A rollout is one commit under one generation of the sync.
              type: array
              items:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  number:
                    description: Counts the sync's rollouts from 1.
                    type: integer
                  commit:
                    description: Empty if the source could not be fetched.
                    type: string
                  generation: { type: integer, description: The sync's metadata.generation. }
                  startedAt: { type: string, description: When it began. }
                  outcome:
                    description: >-
                      The first of Succeeded, Failed, Blocked and TimedOut that it had, or Superseded if another rollout
                      came first. Absent until then.
                    type: string
                  reason: { type: string, description: The last reason of its Stabilizing condition. }
                  transitions:
                    description: Each change of reason, oldest first.
                    type: array
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        time: { type: string }
                        reason: { type: string }
                        message: { type: string, description: The start of the condition's message. }
                        gap:
                          description: No controller was watching for some of this time, which ended before the transition.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          properties:
                            from: { type: string }
                            to: { type: string }
                  omittedTransitions: { type: integer, description: How many were left out for lack of room. }
                  worst:
                    description: The moment that the problems are from.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      reason: { type: string }
                      time: { type: string }
                  problems: &problems
                    description: What was in the way at its worst moment. An error of the source names the sync itself.
                    type: array
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        group: { type: string }
                        kind: { type: string }
                        namespace: { type: string }
                        name: { type: string }
                        message: { type: string }
                        cause:
                          description: What its Pods or Events said.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          properties:
                            reason: { type: string }
                            message: { type: string }
                            object:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              properties:
                                kind: { type: string }
                                name: { type: string }
                        failed: { type: boolean, description: False if it was only late or could not be read. }
                        inherited: { type: boolean, description: Whether it was failing before this rollout. }
                  omittedProblems: { type: integer, description: How many were left out for lack of room. }
                  changes: &changes
                    description: The objects whose spec it changed, and those that it added and pruned.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      changed: &objects
                        type: array
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          properties:
                            group: { type: string }
                            kind: { type: string }
                            namespace: { type: string }
                            name: { type: string }
                            images:
                              type: array
                              items:
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                                properties:
                                  container: { type: string }
                                  before: { type: string }
                                  after: { type: string }
                      added: *objects
                      pruned: *objects
                      unknown:
                        description: The names of the lists that may lack something, because it was not seen.
                        type: array
                        items: { type: string }
                      omitted:
                        description: How many objects were left out of each list for lack of room.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          changed: { type: integer }
                          added: { type: integer }
                          pruned: { type: integer }
                      comparedWith:
                        description: The commit whose inventory the added and pruned objects are relative to.
                        type: string
            notifications:
              description: What `stabilizer run --notify` has sent about this sync, and has yet to send.
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                notices:
                  description: Oldest first. One keeps its details only until each of its deliveries is settled.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      id: { type: string, description: The same in every attempt. }
                      rollout: { type: integer, description: The number of its rollout. }
                      time: { type: string }
                      commit: { type: string }
                      reason: { type: string, description: "The condition's reason, or Superseded." }
                      previousReason: { type: string }
                      repository: { type: string, description: "The sync's git repository, without credentials." }
                      message: { type: string }
                      problems: *problems
                      omittedProblems: { type: integer }
                      changes: *changes
                      lastGood: { type: string }
                      deliveries:
                        type: array
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          properties:
                            destination: { type: string }
                            state:
                              description: One of held, waiting, delivered, refused, coalesced and dropped.
                              type: string
                            time: { type: string, description: "When its hold ends, or when it was settled." }
                            detail: { type: string, description: "The last answer, or why it was not sent." }
                            recovery: { type: boolean, description: It ends a failure that the chat knows of. }
                destinations:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      name: { type: string }
                      coalesced: { type: integer, description: How many were left out because later news came. }
                      dropped: { type: integer, description: How many were given up. }
                      told:
                        description: What a chat or a git host will know once its waiting deliveries have arrived.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          rollout: { type: integer }
                          commit: { type: string }
                          repository: { type: string }
                          reason: { type: string }
                          time: { type: string }
                          count: { type: integer, description: How many times in a row it was told of this commit. }
                          failing:
                            description: Hashes of the objects in the failure that a chat knows of.
                            type: array
                            items: { type: string }
