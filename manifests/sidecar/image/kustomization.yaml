# List this under `transformers`, which run after `images`, to give the sidecar the image that you chose there.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - transformer.yaml
