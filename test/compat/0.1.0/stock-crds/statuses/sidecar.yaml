objects:
  - apiVersion: configsync.gke.io/v1beta1
    kind: RepoSync
    metadata:
      creationTimestamp: 2026-12-25T15:51:21Z
      generation: 1
      managedFields:
        - { apiVersion: configsync.gke.io/v1beta1, fieldsType: FieldsV1, fieldsV1: { f:status: { f:conditions: {} } }, manager: configsync.gke.io/stabilizing-controller, operation: Apply, subresource: status, time: 2026-12-25T15:51:22Z }
        - { apiVersion: configsync.gke.io/v1beta1, fieldsType: FieldsV1, fieldsV1: { f:status: { .: {}, f:lastSyncedCommit: {}, f:observedGeneration: {}, f:reconciler: {}, f:rendering: { .: {}, f:commit: {}, f:errorSummary: {}, f:gitStatus: { .: {}, f:branch: {}, f:dir: {}, f:repo: {}, f:revision: {} }, f:lastUpdate: {} }, f:source: { .: {}, f:commit: {}, f:errorSummary: {}, f:gitStatus: { .: {}, f:branch: {}, f:dir: {}, f:repo: {}, f:revision: {} }, f:lastUpdate: {} }, f:sync: { .: {}, f:commit: {}, f:errorSummary: {}, f:gitStatus: { .: {}, f:branch: {}, f:dir: {}, f:repo: {}, f:revision: {} }, f:lastUpdate: {} } } }, manager: configsync.gke.io, operation: Update, subresource: status, time: 2026-12-25T15:51:21Z }
        - { apiVersion: configsync.gke.io/v1beta1, fieldsType: FieldsV1, fieldsV1: { f:spec: { .: {}, f:git: { .: {}, f:auth: {}, f:branch: {}, f:repo: {} }, f:sourceFormat: {}, f:sourceType: {} } }, manager: test, operation: Update, time: 2026-12-25T15:51:21Z }
      name: sidecar
      namespace: shop
      uid: 8e06b412-1aaa-4c6c-92c8-8b01c3f124f9
    spec:
      git: { auth: none, branch: main, repo: https://git.example/fleet }
      sourceFormat: unstructured
      sourceType: git
    status:
      conditions:
        - commit: 356a192b7913b04c54574d18c28d46e6395428ab
          errorSummary: {}
          lastTransitionTime: 2026-12-25T15:51:21Z
          lastUpdateTime: 2026-12-25T15:51:21Z
          message: Sync Completed
          reason: Sync
          status: "False"
          type: Syncing
        - { commit: 356a192b7913b04c54574d18c28d46e6395428ab, lastTransitionTime: 2026-12-25T15:51:22Z, lastUpdateTime: 2026-12-25T15:51:22Z, message: "1/1 ready; soaking for 1h [generation 1, since 2026-12-25T15:51:22Z, sidecar]", reason: InProgress, status: "True", type: Stabilizing }
      lastSyncedCommit: 356a192b7913b04c54574d18c28d46e6395428ab
      observedGeneration: 1
      reconciler: ns-reconciler-shop
      rendering:
        commit: 356a192b7913b04c54574d18c28d46e6395428ab
        errorSummary: {}
        gitStatus: { branch: main, dir: ., repo: https://git.example/fleet, revision: HEAD }
        lastUpdate: 2026-12-25T15:51:21Z
      source:
        commit: 356a192b7913b04c54574d18c28d46e6395428ab
        errorSummary: {}
        gitStatus: { branch: main, dir: ., repo: https://git.example/fleet, revision: HEAD }
        lastUpdate: 2026-12-25T15:51:21Z
      sync:
        commit: 356a192b7913b04c54574d18c28d46e6395428ab
        errorSummary: {}
        gitStatus: { branch: main, dir: ., repo: https://git.example/fleet, revision: HEAD }
        lastUpdate: 2026-12-25T15:51:21Z
  - apiVersion: kpt.dev/v1alpha1
    kind: ResourceGroup
    metadata:
      annotations: { configmanagement.gke.io/managed: enabled, configsync.gke.io/status: enabled }
      creationTimestamp: 2026-12-25T15:51:21Z
      generation: 1
      labels: { app.kubernetes.io/managed-by: configmanagement.gke.io, cli-utils.sigs.k8s.io/inventory-id: shop_sidecar, configsync.gke.io/sync-kind: RepoSync, configsync.gke.io/sync-name: sidecar, configsync.gke.io/sync-namespace: shop }
      managedFields:
        - { apiVersion: kpt.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: { f:status: { f:conditions: {}, f:observedGeneration: {}, f:resourceStatuses: {} } }, manager: configsync.gke.io/stabilizing-controller, operation: Apply, subresource: status, time: 2026-12-25T15:51:22Z }
        - { apiVersion: kpt.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: { f:metadata: { f:annotations: { .: {}, f:configmanagement.gke.io/managed: {}, f:configsync.gke.io/status: {} }, f:labels: { .: {}, f:app.kubernetes.io/managed-by: {}, f:cli-utils.sigs.k8s.io/inventory-id: {}, f:configsync.gke.io/sync-kind: {}, f:configsync.gke.io/sync-name: {}, f:configsync.gke.io/sync-namespace: {} } }, f:spec: { .: {}, f:resources: {} } }, manager: reconciler, operation: Update, time: 2026-12-25T15:51:21Z }
        - { apiVersion: kpt.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: { f:status: { .: {}, f:observedGeneration: {} } }, manager: reconciler, operation: Update, subresource: status, time: 2026-12-25T15:51:21Z }
      name: sidecar
      namespace: shop
      uid: a31089a4-e87d-4347-b915-d046c3753d11
    spec:
      resources:
        - { group: example.com, kind: Database, name: sidecar, namespace: shop }
    status:
      conditions:
        - { lastTransitionTime: 2026-12-25T15:51:22Z, message: finish reconciling, reason: FinishReconciling, status: "False", type: Reconciling }
        - { lastTransitionTime: 2026-12-25T15:51:22Z, message: finish reconciling, reason: FinishReconciling, status: "False", type: Stalled }
      observedGeneration: 1
      resourceStatuses:
        - { actuation: Succeeded, group: example.com, kind: Database, name: sidecar, namespace: shop, reconcile: Succeeded, sourceHash: 356a192, status: Current, strategy: Apply }
  - apiVersion: example.com/v1
    kind: Database
    metadata:
      annotations: { config.k8s.io/owning-inventory: shop_sidecar, configmanagement.gke.io/token: 356a192b7913b04c54574d18c28d46e6395428ab }
      creationTimestamp: 2026-12-25T15:51:21Z
      generation: 1
      labels: { app.kubernetes.io/managed-by: configmanagement.gke.io }
      name: sidecar
      namespace: shop
      uid: 36173ecf-c06d-46a3-bcfc-a63f175b23ab
    spec: { size: 1 }
    status: { observedGeneration: 1, phase: Ready }
report:
  kind: RepoSync
  namespace: shop
  name: sidecar
  commit: 356a192b7913b04c54574d18c28d46e6395428ab
  sourceCommit: null
  origin: published
  stale: false
  source: https://git.example/fleet@main
  state: SYNCED
  errors: []
  stabilizing: { status: "True", reason: InProgress, message: "1/1 ready; soaking for 1h [generation 1, since 2026-12-25T15:51:22Z, sidecar]", commit: 356a192b7913b04c54574d18c28d46e6395428ab }
  resources:
    - { group: example.com, kind: Database, namespace: shop, name: sidecar, status: Current, strategy: Apply, actuation: Succeeded, reconcile: Succeeded, message: "" }
