objects:
  - apiVersion: configsync.gke.io/v1beta1
    kind: RepoSync
    metadata:
      creationTimestamp: 2026-12-25T15:51:24Z
      generation: 1
      managedFields:
        - { apiVersion: configsync.gke.io/v1beta1, fieldsType: FieldsV1, fieldsV1: { f:status: { f:conditions: {} } }, manager: configsync.gke.io/stabilizing-controller, operation: Apply, subresource: status, time: 2026-12-25T15:51:26Z }
        - { apiVersion: configsync.gke.io/v1beta1, fieldsType: FieldsV1, fieldsV1: { f:spec: { .: {}, f:git: { .: {}, f:auth: {}, f:branch: {}, f:repo: {} }, f:sourceFormat: {}, f:sourceType: {} } }, manager: test, operation: Update, time: 2026-12-25T15:51:24Z }
        - { apiVersion: configsync.gke.io/v1beta1, fieldsType: FieldsV1, fieldsV1: { f:status: { f:observedGeneration: {}, f:reconciler: {}, f:rendering: { .: {}, f:commit: {}, f:errorSummary: {}, f:gitStatus: { .: {}, f:branch: {}, f:dir: {}, f:repo: {}, f:revision: {} }, f:lastUpdate: {} }, f:source: { .: {}, f:commit: {}, f:errorSummary: { .: {}, f:errorCountAfterTruncation: {}, f:totalCount: {} }, f:errors: {}, f:gitStatus: { .: {}, f:branch: {}, f:dir: {}, f:repo: {}, f:revision: {} }, f:lastUpdate: {} } } }, manager: configsync.gke.io, operation: Update, subresource: status, time: 2026-12-25T15:51:26Z }
      name: blocked
      namespace: shop
      uid: 310e55a6-5acf-4c2c-af42-8a662c6113cb
    spec:
      git: { auth: none, branch: main, repo: https://git.example/fleet }
      sourceFormat: unstructured
      sourceType: git
    status:
      conditions:
        - { commit: 356a192b7913b04c54574d18c28d46e6395428ab, lastTransitionTime: 2026-12-25T15:51:25Z, lastUpdateTime: 2026-12-25T15:51:26Z, message: 'the source cannot be read: KNV2010: missing field "metadata.name" [generation 1]', reason: Blocked, status: "False", type: Stabilizing }
        - commit: 356a192b7913b04c54574d18c28d46e6395428ab
          errorSourceRefs:
            - status.source.errors
          errorSummary: { errorCountAfterTruncation: 1, totalCount: 1 }
          lastTransitionTime: 2026-12-25T15:51:26Z
          lastUpdateTime: 2026-12-25T15:51:26Z
          message: Source
          reason: Source
          status: "False"
          type: Syncing
      observedGeneration: 1
      reconciler: ns-reconciler-shop
      rendering:
        commit: 356a192b7913b04c54574d18c28d46e6395428ab
        errorSummary: {}
        gitStatus: { branch: main, dir: ., repo: https://git.example/fleet, revision: HEAD }
        lastUpdate: 2026-12-25T15:51:26Z
      source:
        commit: 356a192b7913b04c54574d18c28d46e6395428ab
        errorSummary: { errorCountAfterTruncation: 1, totalCount: 1 }
        errors:
          - { code: "2010", errorMessage: 'KNV2010: missing field "metadata.name"' }
        gitStatus: { branch: main, dir: ., repo: https://git.example/fleet, revision: HEAD }
        lastUpdate: 2026-12-25T15:51:26Z
report:
  kind: RepoSync
  namespace: shop
  name: blocked
  commit: 356a192b7913b04c54574d18c28d46e6395428ab
  sourceCommit: null
  origin: published
  stale: false
  source: https://git.example/fleet@main
  state: ERROR
  errors:
    - 'KNV2010: missing field "metadata.name"'
  stabilizing: { status: "False", reason: Blocked, message: 'the source cannot be read: KNV2010: missing field "metadata.name" [generation 1]', commit: 356a192b7913b04c54574d18c28d46e6395428ab }
  resources: []
