apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [service.yaml, capture.yaml, sink.yaml, tools.yaml]
images:
  - name: highwater
    newName: registry.example.com/highwater
    newTag: 0.1.0
# The map's name gets a hash of the file, so a change restarts the pods.
configMapGenerator:
  - name: highwater
    files: [highwater.yaml]
