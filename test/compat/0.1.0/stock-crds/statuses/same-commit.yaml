objects:
  - apiVersion: configsync.gke.io/v1beta1
    kind: RepoSync
    metadata:
      creationTimestamp: 2026-12-25T15:51:24Z
      generation: 2
      managedFields:
        - { apiVersion: configsync.gke.io/v1beta1, fieldsType: FieldsV1, fieldsV1: { f:status: { f:conditions: {} } }, manager: configsync.gke.io/stabilizing-controller, operation: Apply, subresource: status, time: 2026-12-25T15:51:41Z }
        - { apiVersion: configsync.gke.io/v1beta1, fieldsType: FieldsV1, fieldsV1: { f:status: { f:lastSyncedCommit: {}, f:observedGeneration: {}, f:reconciler: {}, f:rendering: { .: {}, f:commit: {}, f:errorSummary: {}, f:gitStatus: { .: {}, f:branch: {}, f:dir: {}, f:repo: {}, f:revision: {} }, f:lastUpdate: {} }, f:source: { .: {}, f:commit: {}, f:errorSummary: {}, f:gitStatus: { .: {}, f:branch: {}, f:dir: {}, f:repo: {}, f:revision: {} }, f:lastUpdate: {} }, f:sync: { .: {}, f:commit: {}, f:errorSummary: {}, f:gitStatus: { .: {}, f:branch: {}, f:dir: {}, f:repo: {}, f:revision: {} }, f:lastUpdate: {} } } }, manager: configsync.gke.io, operation: Update, subresource: status, time: 2026-12-25T15:51:31Z }
        - { apiVersion: configsync.gke.io/v1beta1, fieldsType: FieldsV1, fieldsV1: { f:spec: { .: {}, f:git: { .: {}, f:auth: {}, f:branch: {}, f:dir: {}, f:repo: {} }, f:sourceFormat: {}, f:sourceType: {} } }, manager: test, operation: Update, time: 2026-12-25T15:51:31Z }
      name: same-commit
      namespace: shop
      uid: 1b5456c5-621f-4c69-8c19-82592f7ba93f
    spec:
      git: { auth: none, branch: main, dir: prod, repo: https://git.example/fleet }
      sourceFormat: unstructured
      sourceType: git
    status:
      conditions:
        - { commit: 356a192b7913b04c54574d18c28d46e6395428ab, lastTransitionTime: 2026-12-25T15:51:28Z, lastUpdateTime: 2026-12-25T15:51:41Z, message: "0/1 ready, 1 pending; the new spec has not been applied yet [generation 2, same commit, since 2026-12-25T15:51:32Z]", reason: Pending, status: "False", type: Stabilizing }
        - { lastTransitionTime: 2026-12-25T15:51:31Z, lastUpdateTime: 2026-12-25T15:51:31Z, status: "False", type: Reconciling }
      lastSyncedCommit: 356a192b7913b04c54574d18c28d46e6395428ab
      observedGeneration: 2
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
        lastUpdate: 2026-12-25T15:51:28Z
  - apiVersion: kpt.dev/v1alpha1
    kind: ResourceGroup
    metadata:
      annotations: { configmanagement.gke.io/managed: enabled, configsync.gke.io/status: enabled }
      creationTimestamp: 2026-12-25T15:51:26Z
      generation: 1
      labels: { app.kubernetes.io/managed-by: configmanagement.gke.io, cli-utils.sigs.k8s.io/inventory-id: shop_same-commit, configsync.gke.io/sync-kind: RepoSync, configsync.gke.io/sync-name: same-commit, configsync.gke.io/sync-namespace: shop }
      managedFields:
        - { apiVersion: kpt.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: { f:status: { f:conditions: {}, f:observedGeneration: {}, f:resourceStatuses: {} } }, manager: configsync.gke.io/stabilizing-controller, operation: Apply, subresource: status, time: 2026-12-25T15:51:28Z }
        - { apiVersion: kpt.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: { f:metadata: { f:annotations: { .: {}, f:configmanagement.gke.io/managed: {}, f:configsync.gke.io/status: {} }, f:labels: { .: {}, f:app.kubernetes.io/managed-by: {}, f:cli-utils.sigs.k8s.io/inventory-id: {}, f:configsync.gke.io/sync-kind: {}, f:configsync.gke.io/sync-name: {}, f:configsync.gke.io/sync-namespace: {} } }, f:spec: { .: {}, f:resources: {} } }, manager: reconciler, operation: Update, time: 2026-12-25T15:51:26Z }
        - { apiVersion: kpt.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: { f:status: { .: {}, f:observedGeneration: {} } }, manager: reconciler, operation: Update, subresource: status, time: 2026-12-25T15:51:28Z }
      name: same-commit
      namespace: shop
      uid: ed6e511d-440c-4ea1-85e7-436d0d5c6796
    spec:
      resources:
        - { group: example.com, kind: Database, name: same-commit, namespace: shop }
    status:
      conditions:
        - { lastTransitionTime: 2026-12-25T15:51:26Z, message: finish reconciling, reason: FinishReconciling, status: "False", type: Reconciling }
        - { lastTransitionTime: 2026-12-25T15:51:26Z, message: finish reconciling, reason: FinishReconciling, status: "False", type: Stalled }
      observedGeneration: 1
      resourceStatuses:
        - { actuation: Succeeded, group: example.com, kind: Database, name: same-commit, namespace: shop, reconcile: Succeeded, sourceHash: 356a192, status: Current, strategy: Apply }
  - apiVersion: example.com/v1
    kind: Database
    metadata:
      annotations: { config.k8s.io/owning-inventory: shop_same-commit, configmanagement.gke.io/token: 356a192b7913b04c54574d18c28d46e6395428ab }
      creationTimestamp: 2026-12-25T15:51:26Z
      generation: 1
      labels: { app.kubernetes.io/managed-by: configmanagement.gke.io }
      name: same-commit
      namespace: shop
      uid: 4fc765a8-4567-4c50-8055-8aed9bf74c51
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
  stabilizing: { status: "False", reason: Pending, message: "0/1 ready, 1 pending; the new spec has not been applied yet [generation 2, same commit, since 2026-12-25T15:51:32Z]", commit: 356a192b7913b04c54574d18c28d46e6395428ab }
  resources:
    - { group: example.com, kind: Database, namespace: shop, name: same-commit, status: Current, strategy: Apply, actuation: Succeeded, reconcile: Succeeded, message: "" }
