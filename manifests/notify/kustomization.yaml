# Passes --notify to a standalone controller. See docs/notifications.md.
#
# The ConfigMap and the Secret share one folder, and the kubelet updates it while the pods run.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: &controller { kind: Deployment, labelSelector: app.kubernetes.io/name=config-sync-stabilizer }
    patch: |
      - { op: add, path: /spec/template/spec/containers/0/args/-, value: --notify=/etc/notify/notify.yaml }
  - target: *controller
    patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: config-sync-stabilizer
      spec:
        template:
          spec:
            containers:
              - name: stabilizer
                volumeMounts:
                  - { name: notify, mountPath: /etc/notify, readOnly: true }
            volumes:
              - name: notify
                projected:
                  sources:
                    - configMap: { name: stabilizer-notify }
                    - secret: { name: stabilizer-notify }
