# For verdicts that the controller has published.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: config-sync-stabilizer:published-verdicts
rules:
  - { apiGroups: [configsync.gke.io], resources: [rootsyncs, reposyncs], verbs: [list, watch] }
  - { apiGroups: [kpt.dev], resources: [resourcegroups], verbs: [list, watch] }
  - { apiGroups: [config-sync-stabilizer.io], resources: [rollouthistories], verbs: [list] }
---
# For verdicts that the command computes itself. It adds Kubernetes' own kinds, except Secrets. For Secrets and custom
# resources, `stabilizer rbac --service-account` prints the roles.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: config-sync-stabilizer:live-verdicts
rules:
  - { apiGroups: [configsync.gke.io], resources: [rootsyncs, reposyncs], verbs: [list, watch] }
  - { apiGroups: [kpt.dev], resources: [resourcegroups], verbs: [list, watch] }
  - { apiGroups: [config-sync-stabilizer.io], resources: [rollouthistories], verbs: [list] }
  - apiGroups: [""]
    resources:
      - configmaps
      - endpoints
      - events
      - limitranges
      - namespaces
      - persistentvolumeclaims
      - persistentvolumes
      - pods
      - podtemplates
      - replicationcontrollers
      - resourcequotas
      - serviceaccounts
      - services
    verbs: [list, watch]
  - apiGroups:
      - admissionregistration.k8s.io
      - apiextensions.k8s.io
      - apiregistration.k8s.io
      - apps
      - autoscaling
      - batch
      - discovery.k8s.io
      - flowcontrol.apiserver.k8s.io
      - networking.k8s.io
      - node.k8s.io
      - policy
      - rbac.authorization.k8s.io
      - resource.k8s.io
      - scheduling.k8s.io
      - storage.k8s.io
    resources: ["*"]
    verbs: [list, watch]
  # Whether a kind is meant to have a status, and whether a claim only waits for its first consumer.
  - { apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [get] }
  - { apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [get] }
---
# For --logs, beside either of the others.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: config-sync-stabilizer:crash-logs
rules:
  - { apiGroups: [""], resources: [pods, pods/log], verbs: [get] }
