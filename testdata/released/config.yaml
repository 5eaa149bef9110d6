# Every key of format version 1. Each later release must read this file as it is.
version: 1
ignore: ["examples/**", ./attic/]
rules:
  chart-changed: error
  release-removed: off
  unresolved-identity: "off"
replace: ["sandbox/*"]
protect: ["rook-ceph/*", "*/*"]
stateless: warning
flux:
  roots:
    - {name: prod, path: ./deploy/clusters/prod, source: deploy, vars: {STAGE: prod}, version: 2.10}
  vars: {CLUSTER: 00}
  version: "2.4"
terraform:
  roots: [{path: infra, varFiles: [envs/prod.tfvars]}]
