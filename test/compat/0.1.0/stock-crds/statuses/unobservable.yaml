objects:
  - apiVersion: configsync.gke.io/v1beta1
    kind: RepoSync
    metadata:
      creationTimestamp: 2026-12-25T15:51:24Z
      generation: 1
      managedFields:
        - { apiVersion: configsync.gke.io/v1beta1, fieldsType: FieldsV1, fieldsV1: { f:status: { f:conditions: {} } }, manager: configsync.gke.io/stabilizing-controller, operation: Apply, subresource: status, time: 2026-12-25T15:51:27Z }
        - { apiVersion: configsync.gke.io/v1beta1, fieldsType: FieldsV1, fieldsV1: { f:spec: { .: {}, f:git: { .: {}, f:auth: {}, f:branch: {}, f:repo: {} }, f:sourceFormat: {}, f:sourceType: {} } }, manager: test, operation: Update, time: 2026-12-25T15:51:24Z }
        - { apiVersion: configsync.gke.io/v1beta1, fieldsType: FieldsV1, fieldsV1: { f:status: { f:lastSyncedCommit: {}, f:observedGeneration: {}, f:reconciler: {}, f:rendering: { .: {}, f:commit: {}, f:errorSummary: {}, f:gitStatus: { .: {}, f:branch: {}, f:dir: {}, f:repo: {}, f:revision: {} }, f:lastUpdate: {} }, f:source: { .: {}, f:commit: {}, f:errorSummary: {}, f:gitStatus: { .: {}, f:branch: {}, f:dir: {}, f:repo: {}, f:revision: {} }, f:lastUpdate: {} }, f:sync: { .: {}, f:commit: {}, f:errorSummary: {}, f:gitStatus: { .: {}, f:branch: {}, f:dir: {}, f:repo: {}, f:revision: {} }, f:lastUpdate: {} } } }, manager: configsync.gke.io, operation: Update, subresource: status, time: 2026-12-25T15:51:27Z }
      name: unobservable
      namespace: shop
      uid: e7b7970f-3656-45d3-8b0a-7643ca62dc40
    spec:
      git: { auth: none, branch: main, repo: https://git.example/fleet }
      sourceFormat: unstructured
      sourceType: git
    status:
      conditions:
        - { commit: 356a192b7913b04c54574d18c28d46e6395428ab, lastTransitionTime: 2026-12-25T15:51:27Z, lastUpdateTime: 2026-12-25T15:51:27Z, message: "1/1 ready; the ResourceGroup's status is disabled [generation 1]", reason: Unobservable, status: Unknown, type: Stabilizing }
        - commit: 356a192b7913b04c54574d18c28d46e6395428ab
          errorSummary: {}
          lastTransitionTime: 2026-12-25T15:51:27Z
          lastUpdateTime: 2026-12-25T15:51:27Z
          message: Sync Completed
          reason: Sync
          status: "False"
          type: Syncing
      lastSyncedCommit: 356a192b7913b04c54574d18c28d46e6395428ab
      observedGeneration: 1
      reconciler: ns-reconciler-shop
      rendering:
        commit: 356a192b7913b04c54574d18c28d46e6395428ab
        errorSummary: {}
        gitStatus: { branch: main, dir: ., repo: https://git.example/fleet, revision: HEAD }
        lastUpdate: 2026-12-25T15:51:25Z
      source:
        commit: 356a192b7913b04c54574d18c28d46e6395428ab
        errorSummary: {}
        gitStatus: { branch: main, dir: ., repo: https://git.example/fleet, revision: HEAD }
        lastUpdate: 2026-12-25T15:51:26Z
      sync:
        commit: 356a192b7913b04c54574d18c28d46e6395428ab
        errorSummary: {}
        gitStatus: { branch: main, dir: ., repo: https://git.example/fleet, revision: HEAD }
        lastUpdate: 2026-12-25T15:51:27Z
  - apiVersion: kpt.dev/v1alpha1
    kind: ResourceGroup
    metadata:
      annotations: { configmanagement.gke.io/managed: enabled, configsync.gke.io/status: disabled }
      creationTimestamp: 2026-12-25T15:51:26Z
      generation: 1
      labels: { app.kubernetes.io/managed-by: configmanagement.gke.io, cli-utils.sigs.k8s.io/inventory-id: shop_unobservable, configsync.gke.io/sync-kind: RepoSync, configsync.gke.io/sync-name: unobservable, configsync.gke.io/sync-namespace: shop }
      managedFields:
        - { apiVersion: kpt.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: { f:metadata: { f:annotations: { .: {}, f:configmanagement.gke.io/managed: {}, f:configsync.gke.io/status: {} }, f:labels: { .: {}, f:app.kubernetes.io/managed-by: {}, f:cli-utils.sigs.k8s.io/inventory-id: {}, f:configsync.gke.io/sync-kind: {}, f:configsync.gke.io/sync-name: {}, f:configsync.gke.io/sync-namespace: {} } }, f:spec: { .: {}, f:resources: {} } }, manager: reconciler, operation: Update, time: 2026-12-25T15:51:26Z }
      name: unobservable
      namespace: shop
      uid: c490c23f-3a93-4e31-990a-487bda46e56f
    spec:
      resources:
        - { group: example.com, kind: Database, name: unobservable, namespace: shop }
  - apiVersion: example.com/v1
    kind: Database
    metadata:
      annotations: { config.k8s.io/owning-inventory: shop_unobservable, configmanagement.gke.io/token: 356a192b7913b04c54574d18c28d46e6395428ab }
      creationTimestamp: 2026-12-25T15:51:26Z
      generation: 1
      labels: { app.kubernetes.io/managed-by: configmanagement.gke.io }
      name: unobservable
      namespace: shop
      uid: d36ba891-72ed-44a6-bcda-1e044e38dea6
    spec: { size: 1 }
    status: { observedGeneration: 1, phase: Ready }
report:
  kind: RepoSync
  namespace: shop
  name: unobservable
  commit: 356a192b7913b04c54574d18c28d46e6395428ab
  sourceCommit: null
  origin: published
  stale: false
  source: https://git.example/fleet@main
  state: SYNCED
  errors: []
  stabilizing: { status: Unknown, reason: Unobservable, message: "1/1 ready; the ResourceGroup's status is disabled [generation 1]", commit: 356a192b7913b04c54574d18c28d46e6395428ab }
  resources:
    - { group: example.com, kind: Database, namespace: shop, name: unobservable, status: Unknown, strategy: null, actuation: null, reconcile: null, message: "" }
