# Neither object is applied: they only carry values into the reconcilers' template.
#
# - It is an init container that keeps running, because reconciler-manager refuses a container that it does not know.
# - It has no probe, so that the reconciler never waits for it.
# - Every default is spelled out, or reconciler-manager would patch the Deployment again and again.
# - ./autopilot replaces what is between the two comments.
# - `name` and `image` stay last, where ./image looks for them.
apiVersion: v1
kind: ConfigMap
metadata:
  name: stabilizer-sidecar
  annotations:
    config.kubernetes.io/local-config: "true"
data:
  text: |
    # Added by config-sync-stabilizer.
          initContainers:
          - restartPolicy: Always
            args:
            - run
            - --sync-kind=$(SYNC_KIND)
            - --sync-namespace=$(SYNC_NAMESPACE)
            - --sync-name=$(SYNC_NAME)
            env:
            - name: SYNC_KIND
              valueFrom:
                fieldRef: { apiVersion: v1, fieldPath: "metadata.labels['configsync.gke.io/sync-kind']" }
            - name: SYNC_NAMESPACE
              valueFrom:
                fieldRef: { apiVersion: v1, fieldPath: "metadata.labels['configsync.gke.io/sync-namespace']" }
            - name: SYNC_NAME
              valueFrom:
                fieldRef: { apiVersion: v1, fieldPath: "metadata.labels['configsync.gke.io/sync-name']" }
            # The stabilizer's resources start here.
            resources:
              requests: { cpu: 10m, memory: 80Mi }
            # The stabilizer's resources end here.
            securityContext:
              allowPrivilegeEscalation: false
              readOnlyRootFilesystem: true
              capabilities: { drop: [ALL] }
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: FallbackToLogsOnError
            imagePullPolicy: IfNotPresent
            name: stabilizer
            image: config-sync-stabilizer:0.2.0
---
# Kustomize's `images` can change this, and ./image then copies it into the template.
apiVersion: v1
kind: Pod
metadata:
  name: stabilizer-sidecar
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  containers:
    - name: stabilizer
      image: config-sync-stabilizer:0.2.0
