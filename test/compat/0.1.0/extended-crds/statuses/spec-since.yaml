objects:
  - apiVersion: configsync.gke.io/v1beta1
    kind: RepoSync
    metadata:
      creationTimestamp: 2026-12-25T15:51:36Z
      generation: 1
      managedFields:
        - { apiVersion: configsync.gke.io/v1beta1, fieldsType: FieldsV1, fieldsV1: { f:status: { f:conditions: { 'k:{"type":"Stabilizing"}': { .: {}, f:commit: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {} } } } }, manager: configsync.gke.io/stabilizing-controller, operation: Apply, subresource: status, time: 2026-12-25T15:51:42Z }
        - { apiVersion: configsync.gke.io/v1beta1, fieldsType: FieldsV1, fieldsV1: { f:spec: { .: {}, f:git: { .: {}, f:auth: {}, f:branch: {}, f:repo: {} }, f:sourceFormat: {}, f:sourceType: {} } }, manager: test, operation: Update, time: 2026-12-25T15:51:36Z }
        - { apiVersion: configsync.gke.io/v1beta1, fieldsType: FieldsV1, fieldsV1: { f:status: { f:conditions: { 'k:{"type":"Syncing"}': { .: {}, f:commit: {}, f:errorSummary: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {} } }, f:lastSyncedCommit: {}, f:observedGeneration: {}, f:reconciler: {}, f:rendering: { .: {}, f:commit: {}, f:errorSummary: {}, f:gitStatus: { .: {}, f:branch: {}, f:dir: {}, f:repo: {}, f:revision: {} }, f:lastUpdate: {} }, f:source: { .: {}, f:commit: {}, f:errorSummary: {}, f:gitStatus: { .: {}, f:branch: {}, f:dir: {}, f:repo: {}, f:revision: {} }, f:lastUpdate: {} }, f:sync: { .: {}, f:commit: {}, f:errorSummary: {}, f:gitStatus: { .: {}, f:branch: {}, f:dir: {}, f:repo: {}, f:revision: {} }, f:lastUpdate: {} } } }, manager: configsync.gke.io, operation: Update, subresource: status, time: 2026-12-25T15:51:43Z }
      name: spec-since
      namespace: shop
      uid: e8d7499c-fcaf-4db9-8953-50179114075a
    spec:
      git: { auth: none, branch: main, repo: https://git.example/fleet }
      sourceFormat: unstructured
      sourceType: git
    status:
      conditions:
        - { commit: da4b9237bacccdf19c0760cab7aec4a8359010b0, lastTransitionTime: 2026-12-25T15:51:42Z, lastUpdateTime: 2026-12-25T15:51:42Z, message: "0/1 ready, 1 in progress. Database shop/spec-since: phase is Pending [generation 1, since 2026-12-25T15:51:43Z, spec 821d4f12 since 2026-12-25T15:51:40Z]", reason: InProgress, status: "True", type: Stabilizing }
        - commit: da4b9237bacccdf19c0760cab7aec4a8359010b0
          errorSummary: {}
          lastTransitionTime: 2026-12-25T15:51:43Z
          lastUpdateTime: 2026-12-25T15:51:43Z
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
        lastUpdate: 2026-12-25T15:51:42Z
      source:
        commit: da4b9237bacccdf19c0760cab7aec4a8359010b0
        errorSummary: {}
        gitStatus: { branch: main, dir: ., repo: https://git.example/fleet, revision: HEAD }
        lastUpdate: 2026-12-25T15:51:42Z
      sync:
        commit: da4b9237bacccdf19c0760cab7aec4a8359010b0
        errorSummary: {}
        gitStatus: { branch: main, dir: ., repo: https://git.example/fleet, revision: HEAD }
        lastUpdate: 2026-12-25T15:51:43Z
  - apiVersion: kpt.dev/v1alpha1
    kind: ResourceGroup
    metadata:
      annotations: { configmanagement.gke.io/managed: enabled, configsync.gke.io/status: enabled }
      creationTimestamp: 2026-12-25T15:51:38Z
      generation: 1
      labels: { app.kubernetes.io/managed-by: configmanagement.gke.io, cli-utils.sigs.k8s.io/inventory-id: shop_spec-since, configsync.gke.io/sync-kind: RepoSync, configsync.gke.io/sync-name: spec-since, configsync.gke.io/sync-namespace: shop }
      managedFields:
        - { apiVersion: kpt.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: { f:status: { f:conditions: {}, f:observedGeneration: {}, f:observedGenerations: { f:resourceGroupController: {} }, f:resourceStatuses: {} } }, manager: configsync.gke.io/stabilizing-controller, operation: Apply, subresource: status, time: 2026-12-25T15:51:43Z }
        - { apiVersion: kpt.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: { f:metadata: { f:annotations: { .: {}, f:configmanagement.gke.io/managed: {}, f:configsync.gke.io/status: {} }, f:labels: { .: {}, f:app.kubernetes.io/managed-by: {}, f:cli-utils.sigs.k8s.io/inventory-id: {}, f:configsync.gke.io/sync-kind: {}, f:configsync.gke.io/sync-name: {}, f:configsync.gke.io/sync-namespace: {} } }, f:spec: { .: {}, f:resources: {} } }, manager: reconciler, operation: Update, time: 2026-12-25T15:51:38Z }
        - { apiVersion: kpt.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: { f:status: { .: {}, f:observedGeneration: {} } }, manager: reconciler, operation: Update, subresource: status, time: 2026-12-25T15:51:43Z }
      name: spec-since
      namespace: shop
      uid: 22bbe8a2-1ba4-4ad6-9471-e7d46cae58da
    spec:
      resources:
        - { group: example.com, kind: Database, name: spec-since, namespace: shop }
    status:
      conditions:
        - { lastTransitionTime: 2026-12-25T15:51:39Z, message: finish reconciling, reason: FinishReconciling, status: "False", type: Reconciling }
        - { lastTransitionTime: 2026-12-25T15:51:39Z, message: finish reconciling, reason: FinishReconciling, status: "False", type: Stalled }
      observedGeneration: 1
      observedGenerations: { resourceGroupController: 1 }
      resourceStatuses:
        - { actuation: Succeeded, group: example.com, kind: Database, name: spec-since, namespace: shop, reconcile: Pending, sourceHash: da4b923, status: InProgress, strategy: Apply }
  - apiVersion: example.com/v1
    kind: Database
    metadata:
      annotations: { config.k8s.io/owning-inventory: shop_spec-since, configmanagement.gke.io/token: da4b9237bacccdf19c0760cab7aec4a8359010b0 }
      creationTimestamp: 2026-12-25T15:51:39Z
      generation: 1
      labels: { app.kubernetes.io/managed-by: configmanagement.gke.io }
      name: spec-since
      namespace: shop
      uid: b43bc43d-787f-4e1f-b8c2-3810d6cf1157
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
  stabilizing: { status: "True", reason: InProgress, message: "0/1 ready, 1 in progress. Database shop/spec-since: phase is Pending [generation 1, since 2026-12-25T15:51:43Z, spec 821d4f12 since 2026-12-25T15:51:40Z]", commit: da4b9237bacccdf19c0760cab7aec4a8359010b0 }
  resources:
    - { group: example.com, kind: Database, namespace: shop, name: spec-since, status: InProgress, strategy: Apply, actuation: Succeeded, reconcile: Pending, message: phase is Pending, unhealthyBefore: true }
