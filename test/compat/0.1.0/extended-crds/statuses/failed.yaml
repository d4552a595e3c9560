objects:
  - apiVersion: configsync.gke.io/v1beta1
    kind: RepoSync
    metadata:
      creationTimestamp: 2026-12-25T15:51:36Z
      generation: 1
      managedFields:
        - { apiVersion: configsync.gke.io/v1beta1, fieldsType: FieldsV1, fieldsV1: { f:status: { f:conditions: { 'k:{"type":"Stabilizing"}': { .: {}, f:commit: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:status: {}, f:type: {} } } } }, manager: configsync.gke.io/stabilizing-controller, operation: Apply, subresource: status, time: 2026-12-25T15:51:41Z }
        - { apiVersion: configsync.gke.io/v1beta1, fieldsType: FieldsV1, fieldsV1: { f:spec: { .: {}, f:git: { .: {}, f:auth: {}, f:branch: {}, f:repo: {} }, f:sourceFormat: {}, f:sourceType: {} } }, manager: test, operation: Update, time: 2026-12-25T15:51:36Z }
        - { apiVersion: configsync.gke.io/v1beta1, fieldsType: FieldsV1, fieldsV1: { f:status: { f:conditions: { 'k:{"type":"Syncing"}': { .: {}, f:commit: {}, f:errorSummary: {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {} } }, f:lastSyncedCommit: {}, f:observedGeneration: {}, f:reconciler: {}, f:rendering: { .: {}, f:commit: {}, f:errorSummary: {}, f:gitStatus: { .: {}, f:branch: {}, f:dir: {}, f:repo: {}, f:revision: {} }, f:lastUpdate: {} }, f:source: { .: {}, f:commit: {}, f:errorSummary: {}, f:gitStatus: { .: {}, f:branch: {}, f:dir: {}, f:repo: {}, f:revision: {} }, f:lastUpdate: {} }, f:sync: { .: {}, f:commit: {}, f:errorSummary: {}, f:gitStatus: { .: {}, f:branch: {}, f:dir: {}, f:repo: {}, f:revision: {} }, f:lastUpdate: {} } } }, manager: configsync.gke.io, operation: Update, subresource: status, time: 2026-12-25T15:51:40Z }
      name: failed
      namespace: shop
      uid: 11961850-5633-4918-b338-f0125e2868c7
    spec:
      git: { auth: none, branch: main, repo: https://git.example/fleet }
      sourceFormat: unstructured
      sourceType: git
    status:
      conditions:
        - { commit: 356a192b7913b04c54574d18c28d46e6395428ab, lastTransitionTime: 2026-12-25T15:51:41Z, lastUpdateTime: 2026-12-25T15:51:41Z, message: "0/2 ready, 1 failed, 1 in progress. Deployment shop/web: progress deadline exceeded. Database shop/failed: phase is Pending [generation 1]", observedGeneration: 1, reason: Failed, status: "False", type: Stabilizing }
        - commit: 356a192b7913b04c54574d18c28d46e6395428ab
          errorSummary: {}
          lastTransitionTime: 2026-12-25T15:51:40Z
          lastUpdateTime: 2026-12-25T15:51:40Z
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
      creationTimestamp: 2026-12-25T15:51:38Z
      generation: 1
      labels: { app.kubernetes.io/managed-by: configmanagement.gke.io, cli-utils.sigs.k8s.io/inventory-id: shop_failed, configsync.gke.io/sync-kind: RepoSync, configsync.gke.io/sync-name: failed, configsync.gke.io/sync-namespace: shop }
      managedFields:
        - { apiVersion: kpt.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: { f:status: { f:conditions: {}, f:observedGeneration: {}, f:observedGenerations: { f:resourceGroupController: {} }, f:resourceStatuses: {} } }, manager: configsync.gke.io/stabilizing-controller, operation: Apply, subresource: status, time: 2026-12-25T15:51:41Z }
        - { apiVersion: kpt.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: { f:metadata: { f:annotations: { .: {}, f:configmanagement.gke.io/managed: {}, f:configsync.gke.io/status: {} }, f:labels: { .: {}, f:app.kubernetes.io/managed-by: {}, f:cli-utils.sigs.k8s.io/inventory-id: {}, f:configsync.gke.io/sync-kind: {}, f:configsync.gke.io/sync-name: {}, f:configsync.gke.io/sync-namespace: {} } }, f:spec: { .: {}, f:resources: {} } }, manager: reconciler, operation: Update, time: 2026-12-25T15:51:38Z }
        - { apiVersion: kpt.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: { f:status: { .: {}, f:observedGeneration: {} } }, manager: reconciler, operation: Update, subresource: status, time: 2026-12-25T15:51:40Z }
      name: failed
      namespace: shop
      uid: c30e5a9e-13cb-498b-85d7-e54cd052e0dd
    spec:
      resources:
        - { group: example.com, kind: Database, name: failed, namespace: shop }
        - { group: apps, kind: Deployment, name: web, namespace: shop }
    status:
      conditions:
        - { lastTransitionTime: 2026-12-25T15:51:39Z, message: finish reconciling, reason: FinishReconciling, status: "False", type: Reconciling }
        - { lastTransitionTime: 2026-12-25T15:51:41Z, message: The following components failed:apps/Deployment/shop/web, reason: ComponentFailed, status: "True", type: Stalled }
      observedGeneration: 1
      observedGenerations: { resourceGroupController: 1 }
      resourceStatuses:
        - { actuation: Succeeded, group: example.com, kind: Database, name: failed, namespace: shop, reconcile: Pending, sourceHash: 356a192, status: InProgress, strategy: Apply }
        - actuation: Succeeded
          conditions:
            - { lastTransitionTime: 2026-12-25T15:51:41Z, reason: ProgressDeadlineExceeded, status: "True", type: Stalled }
          group: apps
          kind: Deployment
          name: web
          namespace: shop
          reconcile: Failed
          sourceHash: 356a192
          status: Failed
          strategy: Apply
  - apiVersion: example.com/v1
    kind: Database
    metadata:
      annotations: { config.k8s.io/owning-inventory: shop_failed, configmanagement.gke.io/token: 356a192b7913b04c54574d18c28d46e6395428ab }
      creationTimestamp: 2026-12-25T15:51:39Z
      generation: 1
      labels: { app.kubernetes.io/managed-by: configmanagement.gke.io }
      name: failed
      namespace: shop
      uid: 014bcfb3-9dfb-4b9d-addc-192cc1e28266
    spec: { size: 1 }
    status: { observedGeneration: 1, phase: Pending }
  - kind: Deployment
    apiVersion: apps/v1
    metadata:
      name: web
      namespace: shop
      uid: 363715c1-7405-4f38-b6e0-cadd2016cddf
      generation: 1
      creationTimestamp: 2026-12-25T15:51:39Z
      labels: { app.kubernetes.io/managed-by: configmanagement.gke.io }
      annotations: { config.k8s.io/owning-inventory: shop_failed, configmanagement.gke.io/token: 356a192b7913b04c54574d18c28d46e6395428ab }
    spec:
      replicas: 2
      selector:
        matchLabels: { app: web }
      template:
        metadata:
          labels: { app: web }
        spec:
          containers:
            - name: app
              image: app:1
              resources: {}
              terminationMessagePath: /dev/termination-log
              terminationMessagePolicy: File
              imagePullPolicy: IfNotPresent
          restartPolicy: Always
          terminationGracePeriodSeconds: 30
          dnsPolicy: ClusterFirst
          securityContext: {}
          schedulerName: default-scheduler
      strategy:
        type: RollingUpdate
        rollingUpdate: { maxUnavailable: 25%, maxSurge: 25% }
      revisionHistoryLimit: 10
      progressDeadlineSeconds: 600
    status:
      observedGeneration: 1
      replicas: 2
      updatedReplicas: 2
      readyReplicas: 1
      availableReplicas: 1
      conditions:
        - { type: Available, status: "False", lastUpdateTime: null, lastTransitionTime: 2026-12-25T15:51:41Z }
        - { type: Progressing, status: "False", lastUpdateTime: null, lastTransitionTime: 2026-12-25T15:51:41Z, reason: ProgressDeadlineExceeded }
report:
  kind: RepoSync
  namespace: shop
  name: failed
  commit: 356a192b7913b04c54574d18c28d46e6395428ab
  sourceCommit: null
  origin: published
  stale: false
  source: https://git.example/fleet@main
  state: SYNCED
  errors: []
  stabilizing: { status: "False", reason: Failed, message: "0/2 ready, 1 failed, 1 in progress. Deployment shop/web: progress deadline exceeded. Database shop/failed: phase is Pending [generation 1]", commit: 356a192b7913b04c54574d18c28d46e6395428ab }
  resources:
    - { group: example.com, kind: Database, namespace: shop, name: failed, status: InProgress, strategy: Apply, actuation: Succeeded, reconcile: Pending, message: phase is Pending }
    - { group: apps, kind: Deployment, namespace: shop, name: web, status: Failed, strategy: Apply, actuation: Succeeded, reconcile: Failed, message: progress deadline exceeded }
