objects:
  - apiVersion: configsync.gke.io/v1beta1
    kind: RepoSync
    metadata:
      creationTimestamp: 2026-12-25T15:51:36Z
      generation: 2
      managedFields:
        - { apiVersion: configsync.gke.io/v1beta1, fieldsType: FieldsV1, fieldsV1: { f:status: { f:conditions: { 'k:{"type":"Stabilizing"}': { .: {}, f:commit: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:status: {}, f:type: {} } } } }, manager: configsync.gke.io/stabilizing-controller, operation: Apply, subresource: status, time: 2026-12-25T15:51:53Z }
        - { apiVersion: configsync.gke.io/v1beta1, fieldsType: FieldsV1, fieldsV1: { f:status: { f:conditions: { 'k:{"type":"Reconciling"}': { .: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:status: {}, f:type: {} } }, f:lastSyncedCommit: {}, f:observedGeneration: {}, f:reconciler: {}, f:rendering: { .: {}, f:commit: {}, f:errorSummary: {}, f:gitStatus: { .: {}, f:branch: {}, f:dir: {}, f:repo: {}, f:revision: {} }, f:lastUpdate: {} }, f:source: { .: {}, f:commit: {}, f:errorSummary: {}, f:gitStatus: { .: {}, f:branch: {}, f:dir: {}, f:repo: {}, f:revision: {} }, f:lastUpdate: {} }, f:sync: { .: {}, f:commit: {}, f:errorSummary: {}, f:gitStatus: { .: {}, f:branch: {}, f:dir: {}, f:repo: {}, f:revision: {} }, f:lastUpdate: {} } } }, manager: configsync.gke.io, operation: Update, subresource: status, time: 2026-12-25T15:51:43Z }
        - { apiVersion: configsync.gke.io/v1beta1, fieldsType: FieldsV1, fieldsV1: { f:spec: { .: {}, f:git: { .: {}, f:auth: {}, f:branch: {}, f:dir: {}, f:repo: {} }, f:sourceFormat: {}, f:sourceType: {} } }, manager: test, operation: Update, time: 2026-12-25T15:51:43Z }
      name: same-commit
      namespace: shop
      uid: 2d8af097-5afd-46d4-9ffc-f9e05cf2953c
    spec:
      git: { auth: none, branch: main, dir: prod, repo: https://git.example/fleet }
      sourceFormat: unstructured
      sourceType: git
    status:
      conditions:
        - { commit: 356a192b7913b04c54574d18c28d46e6395428ab, lastTransitionTime: 2026-12-25T15:51:40Z, lastUpdateTime: 2026-12-25T15:51:53Z, message: "0/1 ready, 1 pending; the new spec has not been applied yet [generation 2, same commit, since 2026-12-25T15:51:44Z]", observedGeneration: 2, reason: Pending, status: "False", type: Stabilizing }
        - { lastTransitionTime: 2026-12-25T15:51:43Z, lastUpdateTime: 2026-12-25T15:51:43Z, status: "False", type: Reconciling }
      lastSyncedCommit: 356a192b7913b04c54574d18c28d46e6395428ab
      observedGeneration: 2
      reconciler: ns-reconciler-shop
      rendering:
        commit: 356a192b7913b04c54574d18c28d46e6395428ab
        errorSummary: {}
        gitStatus: { branch: main, dir: ., repo: https://git.example/fleet, revision: HEAD }
        lastUpdate: 2026-12-25T15:51:38Z
      source:
        commit: 356a192b7913b04c54574d18c28d46e6395428ab
        errorSummary: {}
        gitStatus: { branch: main, dir: ., repo: https://git.example/fleet, revision: HEAD }
        lastUpdate: 2026-12-25T15:51:38Z
      sync:
        commit: 356a192b7913b04c54574d18c28d46e6395428ab
        errorSummary: {}
        gitStatus: { branch: main, dir: ., repo: https://git.example/fleet, revision: HEAD }
        lastUpdate: 2026-12-25T15:51:40Z
  - apiVersion: kpt.dev/v1alpha1
    kind: ResourceGroup
    metadata:
      annotations: { configmanagement.gke.io/managed: enabled, configsync.gke.io/status: enabled }
      creationTimestamp: 2026-12-25T15:51:39Z
      generation: 1
      labels: { app.kubernetes.io/managed-by: configmanagement.gke.io, cli-utils.sigs.k8s.io/inventory-id: shop_same-commit, configsync.gke.io/sync-kind: RepoSync, configsync.gke.io/sync-name: same-commit, configsync.gke.io/sync-namespace: shop }
      managedFields:
        - { apiVersion: kpt.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: { f:status: { f:conditions: {}, f:observedGeneration: {}, f:observedGenerations: { f:resourceGroupController: {} }, f:resourceStatuses: {} } }, manager: configsync.gke.io/stabilizing-controller, operation: Apply, subresource: status, time: 2026-12-25T15:51:40Z }
        - { apiVersion: kpt.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: { f:metadata: { f:annotations: { .: {}, f:configmanagement.gke.io/managed: {}, f:configsync.gke.io/status: {} }, f:labels: { .: {}, f:app.kubernetes.io/managed-by: {}, f:cli-utils.sigs.k8s.io/inventory-id: {}, f:configsync.gke.io/sync-kind: {}, f:configsync.gke.io/sync-name: {}, f:configsync.gke.io/sync-namespace: {} } }, f:spec: { .: {}, f:resources: {} } }, manager: reconciler, operation: Update, time: 2026-12-25T15:51:39Z }
        - { apiVersion: kpt.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: { f:status: { .: {}, f:observedGeneration: {} } }, manager: reconciler, operation: Update, subresource: status, time: 2026-12-25T15:51:40Z }
      name: same-commit
      namespace: shop
      uid: 25e84535-f741-4226-af47-7dcd73c05184
    spec:
      resources:
        - { group: example.com, kind: Database, name: same-commit, namespace: shop }
    status:
      conditions:
        - { lastTransitionTime: 2026-12-25T15:51:39Z, message: finish reconciling, reason: FinishReconciling, status: "False", type: Reconciling }
        - { lastTransitionTime: 2026-12-25T15:51:39Z, message: finish reconciling, reason: FinishReconciling, status: "False", type: Stalled }
      observedGeneration: 1
      observedGenerations: { resourceGroupController: 1 }
      resourceStatuses:
        - { actuation: Succeeded, group: example.com, kind: Database, name: same-commit, namespace: shop, reconcile: Succeeded, sourceHash: 356a192, status: Current, strategy: Apply }
  - apiVersion: example.com/v1
    kind: Database
    metadata:
      annotations: { config.k8s.io/owning-inventory: shop_same-commit, configmanagement.gke.io/token: 356a192b7913b04c54574d18c28d46e6395428ab }
      creationTimestamp: 2026-12-25T15:51:39Z
      generation: 1
      labels: { app.kubernetes.io/managed-by: configmanagement.gke.io }
      name: same-commit
      namespace: shop
      uid: cfffac3b-8095-4a30-9009-da8f0a031ee9
    spec: { size: 1 }
    status: { observedGeneration: 1, phase: Ready }
report:
  kind: RepoSync
  namespace: shop
  name: same-commit
  commit: 356a192b7913b04c54574d18c28d46e6395428ab
  sourceCommit: null
  origin: published
  stale: false
  source: https://git.example/fleet/prod@main
  state: SYNCED
  errors: []
  stabilizing: { status: "False", reason: Pending, message: "0/1 ready, 1 pending; the new spec has not been applied yet [generation 2, same commit, since 2026-12-25T15:51:44Z]", commit: 356a192b7913b04c54574d18c28d46e6395428ab }
  resources:
    - { group: example.com, kind: Database, namespace: shop, name: same-commit, status: Current, strategy: Apply, actuation: Succeeded, reconcile: Succeeded, message: "" }
