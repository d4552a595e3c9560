objects:
  - apiVersion: kpt.dev/v1alpha1
    kind: ResourceGroup
    metadata:
      creationTimestamp: 2026-12-25T15:51:24Z
      generation: 1
      labels: { cli-utils.sigs.k8s.io/inventory-id: package }
      managedFields:
        - { apiVersion: kpt.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: { f:status: { f:conditions: {}, f:observedGeneration: {}, f:resourceStatuses: {}, f:subgroupStatuses: {} } }, manager: configsync.gke.io/stabilizing-controller, operation: Apply, subresource: status, time: 2026-12-25T15:51:24Z }
        - { apiVersion: kpt.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: { f:metadata: { f:labels: { .: {}, f:cli-utils.sigs.k8s.io/inventory-id: {} } }, f:spec: { .: {}, f:resources: {}, f:subgroups: {} } }, manager: test, operation: Update, time: 2026-12-25T15:51:24Z }
      name: package
      namespace: shop
      uid: 4ad5d4ae-9f10-4d35-9437-706a68b043b1
    spec:
      resources:
        - { group: "", kind: ConfigMap, name: shared, namespace: shop }
        - { group: "", kind: ConfigMap, name: missing, namespace: shop }
        - { group: "", kind: ConfigMap, name: out-of-reach, namespace: default }
      subgroups:
        - { name: part, namespace: shop }
    status:
      conditions:
        - { lastTransitionTime: 2026-12-25T15:51:24Z, message: finish reconciling, reason: FinishReconciling, status: "False", type: Reconciling }
        - { lastTransitionTime: 2026-12-25T15:51:24Z, message: The following components failed:kpt.dev/ResourceGroup/shop/part, reason: ComponentFailed, status: "True", type: Stalled }
      observedGeneration: 1
      resourceStatuses:
        - conditions:
            - { lastTransitionTime: 2026-12-25T15:51:24Z, message: the object belongs to the inventory another, reason: Overlap, status: "True", type: OwnershipOverlap }
          group: ""
          kind: ConfigMap
          name: shared
          namespace: shop
          status: Current
        - { group: "", kind: ConfigMap, name: missing, namespace: shop, status: NotFound }
        - conditions:
            - { lastTransitionTime: 2026-12-25T15:51:24Z, message: "outside the group's namespace shop, which a standalone controller allows with --trust-namespace", reason: Unobservable, status: "False", type: Observed }
          group: ""
          kind: ConfigMap
          name: out-of-reach
          namespace: default
          status: Unknown
      subgroupStatuses:
        - conditions:
            - { lastTransitionTime: 2026-12-25T15:51:24Z, message: "Database shop/part: phase is Failed", reason: ComponentFailed, status: "True", type: Stalled }
          name: part
          namespace: shop
          status: Failed
  - apiVersion: kpt.dev/v1alpha1
    kind: ResourceGroup
    metadata:
      creationTimestamp: 2026-12-25T15:51:24Z
      generation: 1
      managedFields:
        - { apiVersion: kpt.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: { f:status: { f:conditions: {}, f:observedGeneration: {}, f:resourceStatuses: {} } }, manager: configsync.gke.io/stabilizing-controller, operation: Apply, subresource: status, time: 2026-12-25T15:51:24Z }
        - { apiVersion: kpt.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: { f:spec: { .: {}, f:resources: {} } }, manager: test, operation: Update, time: 2026-12-25T15:51:24Z }
      name: part
      namespace: shop
      uid: 50b2c317-9aa1-4b96-96aa-7a6c3d5b4c86
    spec:
      resources:
        - { group: example.com, kind: Database, name: part, namespace: shop }
    status:
      conditions:
        - { lastTransitionTime: 2026-12-25T15:51:24Z, message: finish reconciling, reason: FinishReconciling, status: "False", type: Reconciling }
        - { lastTransitionTime: 2026-12-25T15:51:24Z, message: The following components failed:example.com/Database/shop/part, reason: ComponentFailed, status: "True", type: Stalled }
      observedGeneration: 1
      resourceStatuses:
        - conditions:
            - { lastTransitionTime: 2026-12-25T15:51:24Z, message: phase is Failed, reason: Failed, status: "True", type: Stalled }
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
      uid: bffb93a3-e7ab-4767-9745-34ce5675f7a9
      creationTimestamp: 2026-12-25T15:51:24Z
      annotations: { config.k8s.io/owning-inventory: another }
    data: { key: value }
  - apiVersion: example.com/v1
    kind: Database
    metadata: { creationTimestamp: 2026-12-25T15:51:24Z, generation: 1, name: part, namespace: shop, uid: 7ee92705-b84e-4bc8-b109-edcc02a0b091 }
    spec: { size: 1 }
    status: { observedGeneration: 1, phase: Failed }
