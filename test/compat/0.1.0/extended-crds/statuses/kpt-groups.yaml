objects:
  - apiVersion: kpt.dev/v1alpha1
    kind: ResourceGroup
    metadata:
      creationTimestamp: 2026-12-25T15:51:36Z
      generation: 1
      labels: { cli-utils.sigs.k8s.io/inventory-id: package }
      managedFields:
        - { apiVersion: kpt.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: { f:status: { f:conditions: {}, f:observedGeneration: {}, f:observedGenerations: { f:resourceGroupController: {} }, f:resourceStatuses: {}, f:subgroupStatuses: {} } }, manager: configsync.gke.io/stabilizing-controller, operation: Apply, subresource: status, time: 2026-12-25T15:51:36Z }
        - { apiVersion: kpt.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: { f:metadata: { f:labels: { .: {}, f:cli-utils.sigs.k8s.io/inventory-id: {} } }, f:spec: { .: {}, f:resources: {}, f:subgroups: {} } }, manager: test, operation: Update, time: 2026-12-25T15:51:36Z }
      name: package
      namespace: shop
      uid: dbb40dd8-968e-44d9-8c88-fe8e6cae6550
    spec:
      resources:
        - { group: "", kind: ConfigMap, name: shared, namespace: shop }
        - { group: "", kind: ConfigMap, name: missing, namespace: shop }
        - { group: "", kind: ConfigMap, name: out-of-reach, namespace: default }
      subgroups:
        - { name: part, namespace: shop }
    status:
      conditions:
        - { lastTransitionTime: 2026-12-25T15:51:36Z, message: finish reconciling, reason: FinishReconciling, status: "False", type: Reconciling }
        - { lastTransitionTime: 2026-12-25T15:51:36Z, message: The following components failed:kpt.dev/ResourceGroup/shop/part, reason: ComponentFailed, status: "True", type: Stalled }
      observedGeneration: 1
      observedGenerations: { resourceGroupController: 1 }
      resourceStatuses:
        - conditions:
            - { lastTransitionTime: 2026-12-25T15:51:36Z, message: the object belongs to the inventory another, reason: Overlap, status: "True", type: OwnershipOverlap }
          group: ""
          kind: ConfigMap
          name: shared
          namespace: shop
          status: Current
        - { group: "", kind: ConfigMap, name: missing, namespace: shop, status: NotFound }
        - conditions:
            - { lastTransitionTime: 2026-12-25T15:51:36Z, message: "outside the group's namespace shop, which a standalone controller allows with --trust-namespace", reason: Unobservable, status: "False", type: Observed }
          group: ""
          kind: ConfigMap
          name: out-of-reach
          namespace: default
          status: Unknown
      subgroupStatuses:
        - conditions:
            - { lastTransitionTime: 2026-12-25T15:51:36Z, message: "Database shop/part: phase is Failed", reason: ComponentFailed, status: "True", type: Stalled }
          name: part
          namespace: shop
          status: Failed
  - apiVersion: kpt.dev/v1alpha1
    kind: ResourceGroup
    metadata:
      creationTimestamp: 2026-12-25T15:51:36Z
      generation: 1
      managedFields:
        - { apiVersion: kpt.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: { f:status: { f:conditions: {}, f:observedGeneration: {}, f:observedGenerations: { f:resourceGroupController: {} }, f:resourceStatuses: {} } }, manager: configsync.gke.io/stabilizing-controller, operation: Apply, subresource: status, time: 2026-12-25T15:51:36Z }
        - { apiVersion: kpt.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: { f:spec: { .: {}, f:resources: {} } }, manager: test, operation: Update, time: 2026-12-25T15:51:36Z }
      name: part
      namespace: shop
      uid: b0069163-8e2c-48a6-84a0-587e359ed8f6
    spec:
      resources:
        - { group: example.com, kind: Database, name: part, namespace: shop }
    status:
      conditions:
        - { lastTransitionTime: 2026-12-25T15:51:36Z, message: finish reconciling, reason: FinishReconciling, status: "False", type: Reconciling }
        - { lastTransitionTime: 2026-12-25T15:51:36Z, message: The following components failed:example.com/Database/shop/part, reason: ComponentFailed, status: "True", type: Stalled }
      observedGeneration: 1
      observedGenerations: { resourceGroupController: 1 }
      resourceStatuses:
        - conditions:
            - { lastTransitionTime: 2026-12-25T15:51:36Z, message: phase is Failed, reason: Failed, status: "True", type: Stalled }
          group: example.com
          kind: Database
          name: part
          namespace: shop
          status: Failed
  - kind: ConfigMap
    apiVersion: v1
    metadata:
      name: shared
      namespace: shop
      uid: 4a619337-150b-4c41-86e3-a688f271b34a
      creationTimestamp: 2026-12-25T15:51:36Z
      annotations: { config.k8s.io/owning-inventory: another }
    data: { key: value }
  - apiVersion: example.com/v1
    kind: Database
    metadata: { creationTimestamp: 2026-12-25T15:51:36Z, generation: 1, name: part, namespace: shop, uid: 51ad167f-27a5-4f76-8e4d-eddf28e58517 }
    spec: { size: 1 }
    status: { observedGeneration: 1, phase: Failed }
