apiVersion: v1
kind: List
items:
  - apiVersion: example.com/v1
    kind: Database
    metadata: { namespace: shop, name: new, generation: 2 }
    spec: { replicas: 2 }
    status: {}
  - apiVersion: example.com/v1
    kind: Database
    metadata: { namespace: shop, name: broken, generation: 2 }
    spec: { replicas: 2 }
    status: { phase: Broken }
  - apiVersion: example.com/v1
    kind: Database
    metadata: { namespace: shop, name: online, generation: 2 }
    spec: { replicas: 2 }
    status: { phase: Online, readyReplicas: 2 }
  - apiVersion: example.com/v1
    kind: Database
    metadata: { namespace: shop, name: short-of-replicas, generation: 2 }
    spec: { replicas: 2 }
    status: { phase: Online }
  - apiVersion: example.com/v1
    kind: Database
    metadata: { namespace: shop, name: behind, generation: 2 }
    spec: { replicas: 2 }
    status: { observedGeneration: 1, phase: Online, readyReplicas: 2 }
  - apiVersion: example.com/v1
    kind: Database
    metadata:
      namespace: shop
      name: ignored
      annotations: { config-sync-stabilizer/ignore: "true" }
    spec: { size: 1 }
  - apiVersion: example.com/v1
    kind: Cache
    metadata: { namespace: shop, name: spread }
    status:
      zones:
        - a
        - b
  - apiVersion: example.com/v1
    kind: Cache
    metadata: { namespace: shop, name: in-one-zone }
    status:
      zones:
        - a
  - apiVersion: example.com/v1
    kind: Cache
    metadata: { namespace: shop, name: in-an-accented-zone }
    status:
      zones:
        - a
        - b
        - é
  - apiVersion: example.com/v1
    kind: Cache
    metadata: { namespace: shop, name: nowhere }
    status:
      zones:
        - none
  - apiVersion: example.com/v1
    kind: Cache
    metadata: { namespace: shop, name: unreadable }
    status:
      zones: []
  - apiVersion: v1
    kind: ConfigMap
    metadata: { namespace: shop, name: settings }
  - apiVersion: v1
    kind: PersistentVolume
    metadata: { name: lost }
    status: { phase: Failed }
