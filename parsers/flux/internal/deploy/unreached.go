package deploy

import (
	"path"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/artifact"
	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/flux/internal/discover"
	"github.com/helmguard/helmguard/release"
)

// Unreached lists the files with a HelmRelease that no build reads, each with the reason.
func (f *Fleet) Unreached() []release.Gap {
	reached := map[string]bool{}
	layers := map[string]string{}
	for _, c := range f.Clusters {
		c.Reached(reached)
		for _, unit := range c.Units {
			if unit.Plan != nil {
				unit.Plan.Walk(func(layer *kustomize.Layer) { layers[layer.Dir] = layer.File })
			}
		}
	}
	var gaps []release.Gap
	var owners map[string]string
	for _, file := range f.marked(discover.Release) {
		docs := slices.DeleteFunc(slices.Clone(f.parse(file).Docs), func(doc *manifest.Doc) bool { return !doc.Role.IsRelease() })
		if fault := f.parse(file).Err; !reached[file.Path] && fault != nil && fault.Limit {
			gaps = append(gaps, release.Gap{Path: file.Path, Reason: fault.Reason})
			continue
		}
		if reached[file.Path] || len(docs) == 0 && !f.InChart(file.Path) {
			continue
		}
		if owners == nil {
			owners = f.idleKustomizations(reached)
		}
		gaps = append(gaps, release.Gap{Path: file.Path, Reason: f.whyUnreached(file.Path, docs, layers, owners)})
	}
	return gaps
}

// idleKustomizations maps each file to a Kustomization that would apply it, were it applied itself.
func (f *Fleet) idleKustomizations(reached map[string]bool) map[string]string {
	owners := map[string]string{}
	for _, d := range f.declared() {
		if prefix, ok := f.prefixOf(d); ok && !reached[d.file] && d.path != "." {
			f.rawPlanner(prefix).Plan(kustomize.Spec{Path: d.path}).Paths(func(read string) { owners[read] = d.file })
		}
	}
	return owners
}

func (f *Fleet) whyUnreached(file string, docs []*manifest.Doc, layers, owners map[string]string) string {
	switch {
	case f.InChart(file):
		return "it is a chart's template"
	case !slices.ContainsFunc(docs, func(doc *manifest.Doc) bool {
		return doc.Get("spec", "chart").Exists() || doc.Get("spec", "chartRef").Exists()
	}):
		return "it names no chart, so it is a patch, and no build uses it"
	case f.sourcePlanner(".", yamlnode.Node{}).View.Stat(file).Kind == artifact.Ignored:
		return "an ignore rule leaves it out of the Flux source"
	case owners[file] != "":
		return "its Kustomization, in " + owners[file] + ", is not applied"
	}
	for dir := range folders(file) {
		if lister, built := layers[dir]; built && lister != "" {
			return lister + " does not lead to it"
		}
		for _, name := range manifest.KustomizationNames {
			if _, built := layers[dir]; !built && f.rawPlanner(".").View.Stat(path.Join(dir, name)).Kind == artifact.File {
				return "no build uses " + path.Join(dir, name)
			}
		}
	}
	return "no Kustomization's path leads to it"
}
