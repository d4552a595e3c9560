objects:
  - apiVersion: configsync.gke.io/v1beta1
    kind: RepoSync
    metadata:
      creationTimestamp: 2026-12-25T15:51:24Z
      generation: 1
      managedFields:
        - { apiVersion: configsync.gke.io/v1beta1, fieldsType: FieldsV1, fieldsV1: { f:spec: { .: {}, f:git: { .: {}, f:auth: {}, f:branch: {}, f:repo: {} }, f:sourceFormat: {}, f:sourceType: {} } }, manager: test, operation: Update, time: 2026-12-25T15:51:24Z }
        - { apiVersion: configsync.gke.io/v1beta1, fieldsType: FieldsV1, fieldsV1: { f:status: { f:conditions: {}, f:lastSyncedCommit: {}, f:observedGeneration: {}, f:reconciler: {}, f:rendering: { .: {}, f:commit: {}, f:errorSummary: {}, f:gitStatus: { .: {}, f:branch: {}, f:dir: {}, f:repo: {}, f:revision: {} }, f:lastUpdate: {} }, f:source: { .: {}, f:commit: {}, f:errorSummary: {}, f:gitStatus: { .: {}, f:branch: {}, f:dir: {}, f:repo: {}, f:revision: {} }, f:lastUpdate: {} }, f:sync: { .: {}, f:commit: {}, f:errorSummary: {}, f:gitStatus: { .: {}, f:branch: {}, f:dir: {}, f:repo: {}, f:revision: {} }, f:lastUpdate: {} } } }, manager: configsync.gke.io, operation: Update, subresource: status, time: 2026-12-25T15:51:31Z }
      name: spec-since
      namespace: shop
      uid: 68b34801-797d-4bcb-b885-2b989201e87e
    spec:
      git: { auth: none, branch: main, repo: https://git.example/fleet }
      sourceFormat: unstructured
      sourceType: git
    status:
      conditions:
        - { commit: da4b9237bacccdf19c0760cab7aec4a8359010b0, lastTransitionTime: 2026-12-25T15:51:31Z, lastUpdateTime: 2026-12-25T15:51:31Z, message: "0/1 ready, 1 in progress. Database shop/spec-since: phase is Pending [generation 1, since 2026-12-25T15:51:31Z, spec 164134a1 since 2026-12-25T15:51:28Z]", reason: InProgress, status: "True", type: Stabilizing }
        - commit: da4b9237bacccdf19c0760cab7aec4a8359010b0
          errorSummary: {}
          lastTransitionTime: 2026-12-25T15:51:31Z
          lastUpdateTime: 2026-12-25T15:51:31Z
          message: Sync Completed
          reason: Sync
          status: "False"
          type: Syncing
      lastSyncedCommit: da4b9237bacccdf19c0760cab7aec4a8359010b0
      observedGeneration: 1
      reconciler: ns-reconciler-shop
      rendering:
        commit: da4b9237bacccdf19c0760cab7aec4a8359010b0
        errorSummary: {}
        gitStatus: { branch: main, dir: ., repo: https://git.example/fleet, revision: HEAD }
        lastUpdate: 2026-12-25T15:51:30Z
      source:
        commit: da4b9237bacccdf19c0760cab7aec4a8359010b0
        errorSummary: {}
        gitStatus: { branch: main, dir: ., repo: https://git.example/fleet, revision: HEAD }
        lastUpdate: 2026-12-25T15:51:31Z
      sync:
        commit: da4b9237bacccdf19c0760cab7aec4a8359010b0
        errorSummary: {}
        gitStatus: { branch: main, dir: ., repo: https://git.example/fleet, revision: HEAD }
        lastUpdate: 2026-12-25T15:51:31Z
  - apiVersion: kpt.dev/v1alpha1
    kind: ResourceGroup
    metadata:
      annotations: { configmanagement.gke.io/managed: enabled, configsync.gke.io/status: enabled }
      creationTimestamp: 2026-12-25T15:51:26Z
      generation: 1
      labels: { app.kubernetes.io/managed-by: configmanagement.gke.io, cli-utils.sigs.k8s.io/inventory-id: shop_spec-since, configsync.gke.io/sync-kind: RepoSync, configsync.gke.io/sync-name: spec-since, configsync.gke.io/sync-namespace: shop }
      managedFields:
        - { apiVersion: kpt.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: { f:status: { f:conditions: {}, f:observedGeneration: {}, f:resourceStatuses: {} } }, manager: configsync.gke.io/stabilizing-controller, operation: Apply, subresource: status, time: 2026-12-25T15:51:32Z }
        - { apiVersion: kpt.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: { f:metadata: { f:annotations: { .: {}, f:configmanagement.gke.io/managed: {}, f:configsync.gke.io/status: {} }, f:labels: { .: {}, f:app.kubernetes.io/managed-by: {}, f:cli-utils.sigs.k8s.io/inventory-id: {}, f:configsync.gke.io/sync-kind: {}, f:configsync.gke.io/sync-name: {}, f:configsync.gke.io/sync-namespace: {} } }, f:spec: { .: {}, f:resources: {} } }, manager: reconciler, operation: Update, time: 2026-12-25T15:51:26Z }
        - { apiVersion: kpt.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: { f:status: { .: {}, f:observedGeneration: {} } }, manager: reconciler, operation: Update, subresource: status, time: 2026-12-25T15:51:31Z }
      name: spec-since
      namespace: shop
      uid: ec834f55-832e-4761-95ee-b8f30bb5afad
    spec:
      resources:
        - { group: example.com, kind: Database, name: spec-since, namespace: shop }
    status:
      conditions:
        - { lastTransitionTime: 2026-12-25T15:51:27Z, message: finish reconciling, reason: FinishReconciling, status: "False", type: Reconciling }
        - { lastTransitionTime: 2026-12-25T15:51:27Z, message: finish reconciling, reason: FinishReconciling, status: "False", type: Stalled }
      observedGeneration: 1
      resourceStatuses:
        - { actuation: Succeeded, group: example.com, kind: Database, name: spec-since, namespace: shop, reconcile: Pending, sourceHash: da4b923, status: InProgress, strategy: Apply }
  - apiVersion: example.com/v1
    kind: Database
    metadata:
      annotations: { config.k8s.io/owning-inventory: shop_spec-since, configmanagement.gke.io/token: da4b9237bacccdf19c0760cab7aec4a8359010b0 }
      creationTimestamp: 2026-12-25T15:51:27Z
      generation: 1
      labels: { app.kubernetes.io/managed-by: configmanagement.gke.io }
      name: spec-since
      namespace: shop
      uid: 18d34a7c-4b41-4f64-b9cb-34094aaadd6b
    spec: { size: 1 }
    status: { observedGeneration: 1, phase: Pending }
report:
  kind: RepoSync
  namespace: shop
  name: spec-since
  commit: da4b9237bacccdf19c0760cab7aec4a8359010b0
  sourceCommit: null
  origin: published
  stale: false
  source: https://git.example/fleet@main
  state: SYNCED
  errors: []
  stabilizing: { status: "True", reason: InProgress, message: "0/1 ready, 1 in progress. Database shop/spec-since: phase is Pending [generation 1, since 2026-12-25T15:51:31Z, spec 164134a1 since 2026-12-25T15:51:28Z]", commit: da4b9237bacccdf19c0760cab7aec4a8359010b0 }
  resources:
    - { group: example.com, kind: Database, namespace: shop, name: spec-since, status: InProgress, strategy: Apply, actuation: Succeeded, reconcile: Pending, message: phase is Pending, unhealthyBefore: true }
