apiVersion: builtin
kind: ReplacementTransformer
metadata:
  name: stabilizer-sidecar-image
replacements:
  - source: { kind: Pod, name: stabilizer-sidecar, fieldPath: spec.containers.0.image }
    targets:
      - select: { kind: ConfigMap, name: reconciler-manager-cm }
        fieldPaths: ["data.[deployment.yaml]"]
        options: { delimiter: "name: stabilizer\n        image: ", index: 1 }
