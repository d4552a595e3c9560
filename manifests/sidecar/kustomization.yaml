# Adds the sidecar to every reconciler of Config Sync. See docs/install.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - container.yaml
replacements:
  # The reconcilers' template is text inside a ConfigMap, which no patch can reach. It ends within the pod's spec, and
  # an index past its last line appends to it.
  - source: { kind: ConfigMap, name: stabilizer-sidecar, fieldPath: data.text }
    targets:
      - select: { kind: ConfigMap, name: reconciler-manager-cm }
        fieldPaths: ["data.[deployment.yaml]"]
        options: { delimiter: "\n", index: 1000000 }
