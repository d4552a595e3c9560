call:
  method: applyWithPrune
  update:
    commit: 356a192b7913b04c54574d18c28d46e6395428ab
    labels: { team: shop, tier: web }
    annotations: { example.com/ticket: first }
    objects:
      - { kind: Namespace, name: shop, actuation: Succeeded, reconcile: Succeeded }
      - { kind: Deployment, namespace: shop, name: slow, actuation: Succeeded, reconcile: Timeout, group: apps }
      - { kind: ConfigMap, namespace: shop, name: pending }
      - { kind: ConfigMap, namespace: shop, name: skipped, actuation: Skipped, reconcile: Skipped }
      - { kind: ConfigMap, namespace: shop, name: rejected, actuation: Failed }
      - { kind: ConfigMap, namespace: shop, name: unhealthy, actuation: Succeeded, reconcile: Failed, status: Failed }
      - { kind: ConfigMap, namespace: shop, name: pruned, strategy: Delete, actuation: Succeeded, reconcile: Succeeded }
group:
  apiVersion: kpt.dev/v1alpha1
  kind: ResourceGroup
  metadata:
    annotations: { configsync.gke.io/source-commit: 356a192b7913b04c54574d18c28d46e6395428ab, example.com/ticket: first }
    creationTimestamp: 2026-12-25T15:51:54Z
    generation: 2
    labels: { app.kubernetes.io/managed-by: configmanagement.gke.io, cli-utils.sigs.k8s.io/inventory-id: shop_inventory, owner: platform, team: shop, tier: web }
    managedFields:
      - { apiVersion: kpt.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: { f:metadata: { f:annotations: { .: {}, f:configsync.gke.io/source-commit: {}, f:example.com/ticket: {} }, f:labels: { .: {}, f:app.kubernetes.io/managed-by: {}, f:cli-utils.sigs.k8s.io/inventory-id: {}, f:team: {}, f:tier: {} } }, f:spec: { .: {}, f:resources: {} } }, manager: configsync.gke.io/inventory-client, operation: Update, time: 2026-12-25T15:51:54Z }
      - { apiVersion: kpt.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: { f:status: { .: {}, f:observedGeneration: {}, f:observedGenerations: { .: {}, f:reconciler: {} }, f:resourceStatuses: {} } }, manager: configsync.gke.io/inventory-client, operation: Update, subresource: status, time: 2026-12-25T15:51:54Z }
      - { apiVersion: kpt.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: { f:metadata: { f:labels: { f:owner: {} } }, f:spec: { f:subgroups: {} } }, manager: test, operation: Update, time: 2026-12-25T15:51:54Z }
    name: inventory
    namespace: shop
    uid: 3cdae95b-b195-4700-aefc-f357efdd0080
  spec:
    resources:
      - { group: "", kind: Namespace, name: shop, namespace: "" }
      - { group: apps, kind: Deployment, name: slow, namespace: shop }
      - { group: "", kind: ConfigMap, name: pending, namespace: shop }
      - { group: "", kind: ConfigMap, name: skipped, namespace: shop }
      - { group: "", kind: ConfigMap, name: rejected, namespace: shop }
      - { group: "", kind: ConfigMap, name: unhealthy, namespace: shop }
      - { group: "", kind: ConfigMap, name: pruned, namespace: shop }
    subgroups:
      - { name: part, namespace: shop }
  status:
    observedGeneration: 0
    observedGenerations: { reconciler: 2 }
    resourceStatuses:
      - { actuation: Succeeded, group: "", kind: Namespace, name: shop, namespace: "", reconcile: Succeeded, status: Current, strategy: Apply }
      - { actuation: Succeeded, group: apps, kind: Deployment, name: slow, namespace: shop, reconcile: Timeout, status: Unknown, strategy: Apply }
      - { actuation: Pending, group: "", kind: ConfigMap, name: pending, namespace: shop, reconcile: Pending, status: Unknown, strategy: Apply }
      - { actuation: Skipped, group: "", kind: ConfigMap, name: skipped, namespace: shop, reconcile: Skipped, status: Unknown, strategy: Apply }
      - { actuation: Failed, group: "", kind: ConfigMap, name: rejected, namespace: shop, reconcile: Pending, status: Unknown, strategy: Apply }
      - { actuation: Succeeded, group: "", kind: ConfigMap, name: unhealthy, namespace: shop, reconcile: Failed, status: Failed, strategy: Apply }
      - { actuation: Succeeded, group: "", kind: ConfigMap, name: pruned, namespace: shop, reconcile: Succeeded, status: NotFound, strategy: Delete }
later:
  - call:
      method: apply
      update:
        commit: 356a192b7913b04c54574d18c28d46e6395428ab
        objects:
          - { kind: ConfigMap, namespace: shop, name: added }
        labels: { team: store }
    result:
      labels: { app.kubernetes.io/managed-by: configmanagement.gke.io, cli-utils.sigs.k8s.io/inventory-id: shop_inventory, owner: platform, team: store }
      annotations: { configsync.gke.io/source-commit: 356a192b7913b04c54574d18c28d46e6395428ab, example.com/ticket: first }
      spec:
        resources:
          - { group: "", kind: Namespace, name: shop, namespace: "" }
          - { group: apps, kind: Deployment, name: slow, namespace: shop }
          - { group: "", kind: ConfigMap, name: pending, namespace: shop }
          - { group: "", kind: ConfigMap, name: skipped, namespace: shop }
          - { group: "", kind: ConfigMap, name: rejected, namespace: shop }
          - { group: "", kind: ConfigMap, name: unhealthy, namespace: shop }
          - { group: "", kind: ConfigMap, name: pruned, namespace: shop }
          - { group: "", kind: ConfigMap, name: added, namespace: shop }
        subgroups:
          - { name: part, namespace: shop }
      status:
        observedGeneration: 0
        observedGenerations: { reconciler: 3 }
        resourceStatuses:
          - { actuation: Succeeded, group: "", kind: Namespace, name: shop, namespace: "", reconcile: Succeeded, status: Current, strategy: Apply }
          - { actuation: Succeeded, group: apps, kind: Deployment, name: slow, namespace: shop, reconcile: Timeout, status: Unknown, strategy: Apply }
          - { actuation: Pending, group: "", kind: ConfigMap, name: pending, namespace: shop, reconcile: Pending, status: Unknown, strategy: Apply }
          - { actuation: Skipped, group: "", kind: ConfigMap, name: skipped, namespace: shop, reconcile: Skipped, status: Unknown, strategy: Apply }
          - { actuation: Failed, group: "", kind: ConfigMap, name: rejected, namespace: shop, reconcile: Pending, status: Unknown, strategy: Apply }
          - { actuation: Succeeded, group: "", kind: ConfigMap, name: unhealthy, namespace: shop, reconcile: Failed, status: Failed, strategy: Apply }
          - { actuation: Succeeded, group: "", kind: ConfigMap, name: pruned, namespace: shop, reconcile: Succeeded, status: NotFound, strategy: Delete }
          - { actuation: Pending, group: "", kind: ConfigMap, name: added, namespace: shop, reconcile: Pending, status: Unknown, strategy: Apply }
  - call:
      method: apply
      update:
        commit: da4b9237bacccdf19c0760cab7aec4a8359010b0
        objects:
          - { kind: ConfigMap, namespace: shop, name: pending, actuation: Succeeded }
    result:
      labels: { app.kubernetes.io/managed-by: configmanagement.gke.io, cli-utils.sigs.k8s.io/inventory-id: shop_inventory, owner: platform, team: store }
      annotations: { configsync.gke.io/source-commit: da4b9237bacccdf19c0760cab7aec4a8359010b0, example.com/ticket: first }
      spec:
        resources:
          - { group: "", kind: Namespace, name: shop, namespace: "" }
          - { group: apps, kind: Deployment, name: slow, namespace: shop }
          - { group: "", kind: ConfigMap, name: pending, namespace: shop }
          - { group: "", kind: ConfigMap, name: skipped, namespace: shop }
          - { group: "", kind: ConfigMap, name: rejected, namespace: shop }
          - { group: "", kind: ConfigMap, name: unhealthy, namespace: shop }
          - { group: "", kind: ConfigMap, name: pruned, namespace: shop }
          - { group: "", kind: ConfigMap, name: added, namespace: shop }
        subgroups:
          - { name: part, namespace: shop }
      status:
        observedGeneration: 0
        observedGenerations: { reconciler: 3 }
        resourceStatuses:
          - { actuation: Pending, group: "", kind: Namespace, name: shop, namespace: "", reconcile: Pending, status: Unknown, strategy: Apply }
          - { actuation: Pending, group: apps, kind: Deployment, name: slow, namespace: shop, reconcile: Pending, status: Unknown, strategy: Apply }
          - { actuation: Succeeded, group: "", kind: ConfigMap, name: pending, namespace: shop, reconcile: Pending, status: Unknown, strategy: Apply }
          - { actuation: Pending, group: "", kind: ConfigMap, name: skipped, namespace: shop, reconcile: Pending, status: Unknown, strategy: Apply }
          - { actuation: Pending, group: "", kind: ConfigMap, name: rejected, namespace: shop, reconcile: Pending, status: Unknown, strategy: Apply }
          - { actuation: Pending, group: "", kind: ConfigMap, name: unhealthy, namespace: shop, reconcile: Pending, status: Unknown, strategy: Apply }
          - { actuation: Pending, group: "", kind: ConfigMap, name: pruned, namespace: shop, reconcile: Pending, status: Unknown, strategy: Delete }
          - { actuation: Pending, group: "", kind: ConfigMap, name: added, namespace: shop, reconcile: Pending, status: Unknown, strategy: Apply }
  - call:
      method: applyWithPrune
      update:
        commit: da4b9237bacccdf19c0760cab7aec4a8359010b0
        objects:
          - { kind: ConfigMap, namespace: shop, name: added }
        annotations: {}
    result:
      labels: { app.kubernetes.io/managed-by: configmanagement.gke.io, cli-utils.sigs.k8s.io/inventory-id: shop_inventory, owner: platform, team: store }
      annotations: { configsync.gke.io/source-commit: da4b9237bacccdf19c0760cab7aec4a8359010b0 }
      spec:
        resources:
          - { group: "", kind: ConfigMap, name: added, namespace: shop }
        subgroups:
          - { name: part, namespace: shop }
      status:
        observedGeneration: 0
        observedGenerations: { reconciler: 4 }
        resourceStatuses:
          - { actuation: Pending, group: "", kind: ConfigMap, name: added, namespace: shop, reconcile: Pending, status: Unknown, strategy: Apply }
