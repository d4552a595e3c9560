# Not applied: it only carries values into the reconcilers' template.
#
# reconciler-manager takes any change that Autopilot makes to an init container for drift. These values need none:
# - All three resources are given, and each limit equals its request.
# - The CPU is a multiple of 250m, with 1 to 6.5 GiB of memory for each core.
# - The storage is at least 10Mi. It holds the container's logs.
apiVersion: v1
kind: ConfigMap
metadata:
  name: stabilizer-sidecar-autopilot
  annotations:
    config.kubernetes.io/local-config: "true"
data:
  text: |
    , for Autopilot, start here.
            resources:
              requests: { cpu: 250m, memory: 256Mi, ephemeral-storage: 100Mi }
              limits: { cpu: 250m, memory: 256Mi, ephemeral-storage: 100Mi }
