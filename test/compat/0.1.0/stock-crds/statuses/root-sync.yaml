objects:
  - apiVersion: configsync.gke.io/v1beta1
    kind: RootSync
    metadata:
      creationTimestamp: 2026-12-25T15:51:24Z
      generation: 1
      managedFields:
        - { apiVersion: configsync.gke.io/v1beta1, fieldsType: FieldsV1, fieldsV1: { f:status: { f:conditions: {} } }, manager: configsync.gke.io/stabilizing-controller, operation: Apply, subresource: status, time: 2026-12-25T15:51:29Z }
        - { apiVersion: configsync.gke.io/v1beta1, fieldsType: FieldsV1, fieldsV1: { f:spec: { .: {}, f:git: { .: {}, f:auth: {}, f:branch: {}, f:repo: {} }, f:sourceFormat: {}, f:sourceType: {} } }, manager: test, operation: Update, time: 2026-12-25T15:51:24Z }
        - { apiVersion: configsync.gke.io/v1beta1, fieldsType: FieldsV1, fieldsV1: { f:status: { f:lastSyncedCommit: {}, f:observedGeneration: {}, f:reconciler: {}, f:rendering: { .: {}, f:commit: {}, f:errorSummary: {}, f:gitStatus: { .: {}, f:branch: {}, f:dir: {}, f:repo: {}, f:revision: {} }, f:lastUpdate: {} }, f:source: { .: {}, f:commit: {}, f:errorSummary: {}, f:gitStatus: { .: {}, f:branch: {}, f:dir: {}, f:repo: {}, f:revision: {} }, f:lastUpdate: {} }, f:sync: { .: {}, f:commit: {}, f:errorSummary: {}, f:gitStatus: { .: {}, f:branch: {}, f:dir: {}, f:repo: {}, f:revision: {} }, f:lastUpdate: {} } } }, manager: configsync.gke.io, operation: Update, subresource: status, time: 2026-12-25T15:51:29Z }
      name: root-sync
      namespace: config-management-system
      uid: dd8c3323-6948-49ce-82e1-6e5462ad3503
    spec:
      git: { auth: none, branch: main, repo: https://git.example/fleet }
      sourceFormat: unstructured
      sourceType: git
    status:
      conditions:
        - { commit: 356a192b7913b04c54574d18c28d46e6395428ab, lastTransitionTime: 2026-12-25T15:51:29Z, lastUpdateTime: 2026-12-25T15:51:29Z, message: "2/2 ready [generation 1]", reason: Succeeded, status: "False", type: Stabilizing }
        - commit: 356a192b7913b04c54574d18c28d46e6395428ab
          errorSummary: {}
          lastTransitionTime: 2026-12-25T15:51:29Z
          lastUpdateTime: 2026-12-25T15:51:29Z
          message: Sync Completed
          reason: Sync
          status: "False"
          type: Syncing
      lastSyncedCommit: 356a192b7913b04c54574d18c28d46e6395428ab
      observedGeneration: 1
      reconciler: root-reconciler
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
        lastUpdate: 2026-12-25T15:51:29Z
  - apiVersion: kpt.dev/v1alpha1
    kind: ResourceGroup
    metadata:
      annotations: { configmanagement.gke.io/managed: enabled, configsync.gke.io/status: enabled }
      creationTimestamp: 2026-12-25T15:51:26Z
      generation: 1
      labels: { app.kubernetes.io/managed-by: configmanagement.gke.io, cli-utils.sigs.k8s.io/inventory-id: config-management-system_root-sync, configsync.gke.io/sync-kind: RootSync, configsync.gke.io/sync-name: root-sync, configsync.gke.io/sync-namespace: config-management-system }
      managedFields:
        - { apiVersion: kpt.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: { f:status: { f:conditions: {}, f:observedGeneration: {}, f:resourceStatuses: {} } }, manager: configsync.gke.io/stabilizing-controller, operation: Apply, subresource: status, time: 2026-12-25T15:51:29Z }
        - { apiVersion: kpt.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: { f:metadata: { f:annotations: { .: {}, f:configmanagement.gke.io/managed: {}, f:configsync.gke.io/status: {} }, f:labels: { .: {}, f:app.kubernetes.io/managed-by: {}, f:cli-utils.sigs.k8s.io/inventory-id: {}, f:configsync.gke.io/sync-kind: {}, f:configsync.gke.io/sync-name: {}, f:configsync.gke.io/sync-namespace: {} } }, f:spec: { .: {}, f:resources: {} } }, manager: reconciler, operation: Update, time: 2026-12-25T15:51:26Z }
        - { apiVersion: kpt.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: { f:status: { .: {}, f:observedGeneration: {} } }, manager: reconciler, operation: Update, subresource: status, time: 2026-12-25T15:51:28Z }
      name: root-sync
      namespace: config-management-system
      uid: 973cc7c6-37ef-47bb-9942-30a09d46805f
    spec:
      resources:
        - { group: example.com, kind: Database, name: root-sync, namespace: shop }
        - { group: "", kind: ConfigMap, name: settings, namespace: shop }
    status:
      conditions:
        - { lastTransitionTime: 2026-12-25T15:51:26Z, message: finish reconciling, reason: FinishReconciling, status: "False", type: Reconciling }
        - { lastTransitionTime: 2026-12-25T15:51:26Z, message: finish reconciling, reason: FinishReconciling, status: "False", type: Stalled }
      observedGeneration: 1
      resourceStatuses:
        - { actuation: Succeeded, group: example.com, kind: Database, name: root-sync, namespace: shop, reconcile: Succeeded, sourceHash: 356a192, status: Current, strategy: Apply }
        - { actuation: Succeeded, group: "", kind: ConfigMap, name: settings, namespace: shop, reconcile: Succeeded, sourceHash: 356a192, status: Current, strategy: Apply }
  - apiVersion: example.com/v1
    kind: Database
    metadata:
      annotations: { config.k8s.io/owning-inventory: config-management-system_root-sync, configmanagement.gke.io/token: 356a192b7913b04c54574d18c28d46e6395428ab }
      creationTimestamp: 2026-12-25T15:51:26Z
      generation: 1
      labels: { app.kubernetes.io/managed-by: configmanagement.gke.io }
      name: root-sync
      namespace: shop
      uid: b555ab9c-49d4-472e-9c1d-801856d290bf
    spec: { size: 1 }
    status: { observedGeneration: 1, phase: Ready }
  - kind: ConfigMap
    apiVersion: v1
    metadata:
      name: settings
      namespace: shop
      uid: 347963e2-e80b-4f72-8231-d3c978e5d687
      creationTimestamp: 2026-12-25T15:51:27Z
      labels: { app.kubernetes.io/managed-by: configmanagement.gke.io }
      annotations: { config.k8s.io/owning-inventory: config-management-system_root-sync, configmanagement.gke.io/token: 356a192b7913b04c54574d18c28d46e6395428ab }
    data: { key: value }
report:
  kind: RootSync
  namespace: config-management-system
  name: root-sync
  commit: 356a192b7913b04c54574d18c28d46e6395428ab
  sourceCommit: null
  origin: published
  stale: false
  source: https://git.example/fleet@main
  state: SYNCED
  errors: []
  stabilizing: { status: "False", reason: Succeeded, message: "2/2 ready [generation 1]", commit: 356a192b7913b04c54574d18c28d46e6395428ab }
  resources:
    - { group: example.com, kind: Database, namespace: shop, name: root-sync, status: Current, strategy: Apply, actuation: Succeeded, reconcile: Succeeded, message: "" }
    - { group: "", kind: ConfigMap, namespace: shop, name: settings, status: Current, strategy: Apply, actuation: Succeeded, reconcile: Succeeded, message: "" }
