# List this after the sidecar's component on GKE Autopilot. See docs/install.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - resources.yaml
replacements:
  - source: { kind: ConfigMap, name: stabilizer-sidecar-autopilot, fieldPath: data.text }
    targets:
      - select: { kind: ConfigMap, name: reconciler-manager-cm }
        fieldPaths: ["data.[deployment.yaml]"]
        options: { delimiter: "        # The stabilizer's resources", index: 1 }
