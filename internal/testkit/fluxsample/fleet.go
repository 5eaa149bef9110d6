package fluxsample

import "fmt"

// Fleet describes a repository whose clusters overlay one base, each with a patch and a variable of its own.
type Fleet struct {
	Clusters, Apps int
	// Suffix ends the name of the first app's release.
	Suffix string
	// PatchesAll aims each patch at every release, and not at one.
	PatchesAll bool
}

const overlayPatch = `patches:
  - target:
      kind: HelmRelease
      name: %q
    patch: |
      - {op: replace, path: /spec/values/tier, value: %s}
`

// Files returns the files of the fleet.
func (f Fleet) Files() map[string][]byte {
	g := &generator{files: map[string][]byte{}}
	resources := make([]string, f.Apps)
	for i := range resources {
		name := fmt.Sprintf("app%d", i)
		spec := "  releaseName: " + name
		if i == 0 {
			spec += f.Suffix
		}
		resources[i] = name + ".yaml"
		g.write("apps/base/"+resources[i], helmRelease(name, "apps", name, spec+"\n")+"    site: ${SITE}\n")
	}
	g.write("apps/base/kustomization.yaml", kustomization(resources...))
	for i := range f.Clusters {
		name := fmt.Sprintf("site%d", i)
		g.write("clusters/"+name+"/flux-system/gotk-sync.yaml", source, flux("flux-system", "flux-system", "clusters/"+name))
		g.write("clusters/"+name+"/apps.yaml", flux("flux-system", "apps", "apps/"+name)+"  postBuild:\n    substitute:\n      SITE: "+name+"\n")
		target := fmt.Sprintf("app%d", i%f.Apps)
		if f.PatchesAll {
			target = ".*"
		}
		g.write("apps/"+name+"/kustomization.yaml", kustomization("../base")+fmt.Sprintf(overlayPatch, target, name))
	}
	return g.files
}
