// Package fluxsample generates Flux repositories for tests and benchmarks.
package fluxsample

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// Root is the folder that a sample's cluster syncs.
const Root = "clusters/lab"

// Sample describes one repository. Equal Samples give equal files.
type Sample struct {
	// Seed picks each app's layout. Zero gives every app the most common one.
	Seed uint64
	Apps int
	// Suffix ends the name of every namespace.
	Suffix string
	// Flat puts every release into one kustomization, with no Kustomization of its own.
	Flat bool
}

const appsPerNamespace = 25

// Files returns the files of the sample: one Kustomization for each app, under
// one kustomization for each namespace.
func (s Sample) Files() map[string][]byte {
	g := &generator{files: map[string][]byte{}, random: rand.New(rand.NewPCG(s.Seed, 0)), varied: s.Seed != 0}
	g.write(Root+"/flux-system/gotk-sync.yaml", source, flux("flux-system", "flux-system", Root))
	g.write(Root+"/apps.yaml", flux("flux-system", "apps", "apps")+parentPatch)
	if s.Flat {
		resources := make([]string, s.Apps)
		for i := range resources {
			name := fmt.Sprintf("app%d", i)
			resources[i] = name + ".yaml"
			g.write("apps/"+resources[i], helmRelease(name, "", name, ""))
		}
		g.write("apps/kustomization.yaml", kustomization(resources...)+"namespace: team"+s.Suffix+"\n")
		return g.files
	}
	if g.varied {
		g.write("shared/sidecar/kustomization.yaml", "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources:\n  - release.yaml\n")
		g.write("shared/sidecar/release.yaml", helmRelease("${APP}-sidecar", "", "sidecar", ""))
		g.write("README.md", "A sample.\n")
	}
	for first := 0; first < s.Apps; first += appsPerNamespace {
		dir := fmt.Sprintf("team%d", first/appsPerNamespace)
		resources := []string{"namespace.yaml"}
		for i := first; i < min(first+appsPerNamespace, s.Apps); i++ {
			name := fmt.Sprintf("app%d", i)
			g.app("apps/"+dir+"/"+name, dir+s.Suffix, name)
			resources = append(resources, name+"/ks.yaml")
		}
		g.write("apps/"+dir+"/namespace.yaml", "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: placeholder\n")
		g.write("apps/"+dir+"/kustomization.yaml", kustomization(resources...)+"namespace: "+dir+s.Suffix+"\n")
	}
	return g.files
}

type generator struct {
	files  map[string][]byte
	random *rand.Rand
	varied bool
}

func (g *generator) write(name string, documents ...string) {
	g.files[name] = []byte(strings.Join(documents, "---\n"))
}

func (g *generator) chance(oneIn int) bool { return g.varied && g.random.IntN(oneIn) == 0 }

// app is the parts of one app's files, which each variation adds to.
type app struct {
	dir, namespace, name string
	// flux, kustomization and spec are further lines of the Kustomization, the kustomization and the HelmRelease.
	flux, kustomization, spec string
	patches                   []string
}

func (g *generator) app(dir, namespace, name string) {
	a := &app{dir: dir, namespace: namespace, name: name}
	ownNamespace := ""
	switch {
	case g.chance(4):
		ownNamespace = namespace
	case g.chance(3):
		a.kustomization += "namespace: " + namespace + "\n"
	default:
		a.flux += "  targetNamespace: " + namespace + "\n"
	}
	for _, vary := range []func(*app){g.varyName, g.varyNamespaces, g.varyPatches, g.varyReplacement} {
		vary(a)
	}
	if len(a.patches) > 0 {
		a.kustomization += "patches:\n" + strings.Join(a.patches, "")
	}
	g.write(dir+"/ks.yaml", flux("", name, dir+"/app")+a.flux)
	g.write(dir+"/app/release.yaml", helmRelease(name, ownNamespace, name, a.spec))
	g.write(dir+"/app/web.yaml", fmt.Sprintf(deployment, name))
	if a.kustomization != "" || !g.chance(3) {
		g.write(dir+"/app/kustomization.yaml", kustomization("release.yaml", "web.yaml")+a.kustomization)
	}
}

func (g *generator) varyName(a *app) {
	switch {
	case g.chance(6):
		a.spec += "  releaseName: " + a.name + "-main\n"
	case g.chance(5):
		a.spec += "  releaseName: ${APP}-${TIER:=gold}\n"
		a.flux += "  postBuild:\n    substitute:\n      APP: " + a.name + "\n"
	case g.chance(4) && strings.Contains(a.flux, "targetNamespace"):
		a.flux += "  components:\n    - ../../../../shared/sidecar\n  postBuild:\n    substitute:\n      APP: " + a.name + "\n"
	}
	if g.chance(6) {
		a.kustomization += "namePrefix: " + []string{"blue-", "a-rather-long-prefix-that-makes-the-name-too-long-"}[g.random.IntN(2)] + "\n"
	}
	if g.chance(8) {
		a.flux += "  nameSuffix: -two\n"
	}
}

func (g *generator) varyNamespaces(a *app) {
	if g.chance(5) {
		a.spec += "  targetNamespace: elsewhere\n"
	}
	if g.chance(8) {
		a.spec += "  storageNamespace: records\n"
	}
}

func (g *generator) varyPatches(a *app) {
	if g.chance(4) {
		namespace := ""
		if !strings.Contains(a.kustomization+a.flux, "amespace: ") {
			namespace = "  namespace: " + a.namespace + "\n"
		}
		field := []string{"  values:\n    replicas: 3\n", "  storageNamespace: vault\n"}[g.random.IntN(2)]
		g.write(a.dir+"/app/patch.yaml", releaseHeader+"  name: "+a.name+"\n"+namespace+"spec:\n"+field)
		a.patches = append(a.patches, "  - path: patch.yaml\n")
	}
	if g.chance(4) {
		patch := []struct{ kind, operation string }{
			{"HelmRelease", "{op: replace, path: /spec/values/image/tag, value: pinned}"},
			{"HelmRelease", "{op: test, path: /spec/values/tier, value: gold}"},
			{"HelmRelease", "{op: copy, from: /spec/values/tier, path: /spec/storageNamespace}"},
			{"HelmRelease", "{op: add, path: /spec/targetNamespace, value: patched}"},
			{"Deployment", "{op: add, path: /spec/template/spec/containers/0/args/-, value: more}"},
		}[g.random.IntN(5)]
		a.patches = append(a.patches, fmt.Sprintf("  - target:\n      kind: %s\n    patch: |\n      - %s\n", patch.kind, patch.operation))
	}
}

func (g *generator) varyReplacement(a *app) {
	if g.chance(8) {
		a.kustomization += `replacements:
  - source:
      kind: Deployment
      fieldPath: spec.template.spec.serviceAccountName
    targets:
      - select:
          kind: HelmRelease
        fieldPaths:
          - spec.storageNamespace
        options:
          create: true
`
	}
}
