package deploy

import (
	"path"
	"slices"
	"sync"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/flux/internal/discover"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
	"github.com/helmguard/helmguard/release"
)

// Unreached lists the files with a HelmRelease that no build reads, each with the reason.
func (repo *Repository) Unreached() []release.Gap {
	reached := repo.reachedByAll()
	kustomizations := map[string]string{}
	for _, c := range repo.Clusters {
		for _, applier := range c.Appliers {
			if applier.Plan != nil {
				applier.Plan.Walk(func(kust *kustomize.Kustomization) { kustomizations[kust.Dir] = kust.File })
			}
		}
	}
	var gaps []release.Gap
	var owners map[string]string
	atNextTag := sync.OnceValue(func() map[string]bool {
		later := map[string]bool{}
		for _, c := range repo.Clusters {
			c.AtNextTag().AddReached(later)
		}
		return later
	})
	for _, file := range repo.filesWith(discover.HelmRelease) {
		docs := slices.DeleteFunc(slices.Clone(repo.parse(file).Docs), func(doc *manifest.Doc) bool { return !kinds.Of(doc.Meta).IsRelease() })
		if err := repo.parse(file).Err; !reached[file.Path] && err.IsLimit() {
			gaps = append(gaps, release.Gap{Path: file.Path, Reason: err.Reason})
			continue
		}
		isTemplate := file.Has(discover.ReleaseTemplate) && repo.InChart(file.Path)
		if reached[file.Path] || len(docs) == 0 && !isTemplate {
			continue
		}
		if atNextTag()[file.Path] {
			gaps = append(gaps, release.Gap{Path: file.Path, Reason: "a cluster applies it as a tag of this repository has it"})
			continue
		}
		if owners == nil {
			owners = repo.unappliedKustomizations(reached)
		}
		gaps = append(gaps, release.Gap{Path: file.Path, Reason: repo.whyUnreached(file.Path, docs, kustomizations, owners)})
	}
	return gaps
}

// unappliedKustomizations maps each file to a Kustomization that would apply it, were it applied itself.
func (repo *Repository) unappliedKustomizations(reached map[string]bool) map[string]string {
	owners := map[string]string{}
	for _, d := range repo.declared() {
		if prefix, ok := repo.prefixOf(d); ok && !reached[d.file] && d.path != "." {
			repo.rawPlanner(prefix).Plan(kustomize.Spec{Path: d.path}).Paths(func(read string) { owners[read] = d.file })
		}
	}
	return owners
}

func (repo *Repository) whyUnreached(file string, docs []*manifest.Doc, kustomizations, owners map[string]string) string {
	switch {
	case repo.InChart(file):
		return "it is a template of a chart that no known release installs"
	case !slices.ContainsFunc(docs, func(doc *manifest.Doc) bool {
		return doc.Get("spec", "chart").Exists() || doc.Get("spec", "chartRef").Exists()
	}):
		return "it names no chart, so it is a patch, and no build uses it"
	case repo.sourcePlanner(".", yamlnode.Node{}, kustomize.Current).View.Stat(file).Type == kustomize.Ignored:
		return "an ignore rule leaves it out of the Flux source"
	case owners[file] != "":
		return "its Kustomization, in " + owners[file] + ", is not applied"
	}
	for dir := range source.Folders(file) {
		if lister, built := kustomizations[dir]; built && lister != "" {
			return lister + " does not lead to it"
		}
		for _, name := range manifest.KustomizationNames {
			if _, built := kustomizations[dir]; !built && repo.rawPlanner(".").View.Stat(path.Join(dir, name)).Type == kustomize.File {
				return "no build uses " + path.Join(dir, name)
			}
		}
	}
	return "no Kustomization's path leads to it"
}
