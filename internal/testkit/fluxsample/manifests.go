package fluxsample

import (
	"fmt"
	"strings"
)

const source = `apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: flux-system
  namespace: flux-system
spec:
  interval: 1m
  url: https://git.example.com/acme/fleet
  ref:
    branch: main
`

// parentPatch patches a patch into every child, as many real repositories do.
const parentPatch = `  patches:
    - target:
        group: kustomize.toolkit.fluxcd.io
        kind: Kustomization
      patch: |-
        apiVersion: kustomize.toolkit.fluxcd.io/v1
        kind: Kustomization
        metadata:
          name: any
        spec:
          patches:
            - target:
                kind: HelmRelease
              patch: |-
                apiVersion: helm.toolkit.fluxcd.io/v2
                kind: HelmRelease
                metadata:
                  name: any
                spec:
                  install:
                    crds: CreateReplace
`

const deployment = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: %[1]s-web
spec:
  template:
    spec:
      serviceAccountName: %[1]s
      containers:
        - name: web
          image: registry.example.com/web:1.0.0
          args:
            - serve
`

const releaseHeader = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata:\n"

func metadata(namespace, name string) string {
	if namespace == "" {
		return "  name: " + name + "\n"
	}
	return "  name: " + name + "\n  namespace: " + namespace + "\n"
}

func helmRelease(name, namespace, image, spec string) string {
	return releaseHeader + metadata(namespace, name) + "spec:\n  interval: 1h\n" + spec + fmt.Sprintf(`  chart:
    spec:
      chart: any-app
      version: 1.0.0
      sourceRef:
        kind: HelmRepository
        name: charts
        namespace: flux-system
  values:
    tier: gold
    image:
      repository: registry.example.com/%s
      tag: 1.0.0
`, image)
}

func flux(namespace, name, path string) string {
	return "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata:\n" + metadata(namespace, name) + fmt.Sprintf(`spec:
  interval: 1h
  path: ./%s
  prune: true
  sourceRef:
    kind: GitRepository
    name: flux-system
    namespace: flux-system
`, path)
}

func kustomization(resources ...string) string {
	return "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources:\n  - " + strings.Join(resources, "\n  - ") + "\n"
}
