package shortcut

import (
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/install"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/flux/internal/artifact"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/parsers/flux/internal/discover"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
)

// localCharts is what a tree's files show of the releases whose chart may be in it.
type localCharts struct {
	// releases holds their names. With any set, a patch or a HelmChart may give one to any release.
	releases map[string]bool
	any      bool
	// inGit holds the GitRepositories that a release of some name may take its chart from.
	inGit map[string][]string
	// paths are the charts that are named, with all that they are made of, and values files.
	paths []string
	// artifacts holds the names of the ExternalArtifacts that are charts, and copied what they are made of.
	artifacts map[string]bool
	copied    []string
}

func (c *Change) findLocalCharts() *localCharts {
	found := &localCharts{releases: map[string]bool{}, inGit: map[string][]string{}, artifacts: map[string]bool{}}
	var folders []string
	for _, file := range c.files {
		if file.Has(discover.ChartFile) {
			folders = append(folders, path.Dir(file.Path))
		}
	}
	used := map[string]bool{}
	for _, file := range c.files {
		if !file.Has(discover.LocalChart) {
			continue
		}
		for _, doc := range c.evaluator.Builder.Files.ReadID(c.head, file.Path, file.ID).Docs {
			if from := doc.Get("spec", "chart", "spec", "sourceRef"); from.Text("kind") == string(kinds.GitRepository) {
				found.inGit[doc.Name] = append(found.inGit[doc.Name], from.Text("name"))
			}
			if !found.add(doc, folders, used) {
				continue
			}
			// A Kustomization or a ResourceSet may give the chart to any release, and a variable any name.
			isRelease := kinds.Of(doc.Meta).IsRelease() && !file.Has(discover.KustomizationFile) && !strings.Contains(doc.Name, "${")
			found.releases[doc.Name], found.any = true, found.any || !isRelease
		}
	}
	for _, folder := range folders {
		if used[folder] {
			found.paths = append(found.paths, install.ChartPaths(c.head, folder)...)
		}
	}
	found.copied = c.copiedPaths(func(name string, _ yamlnode.Node) bool {
		return found.artifacts[name] || len(found.artifacts) > 0 && (found.any || strings.Contains(name, "{"))
	})
	return found
}

// add marks the folders that a document may name as a chart, and reports whether it may name one or an archive.
func (l *localCharts) add(doc *manifest.Doc, folders []string, used map[string]bool) (names bool) {
	if doc.Text("spec", "chart", "spec", "sourceRef", "kind") == string(kinds.HelmRepository) {
		return false
	}
	generated := doc.Text("spec", "chartRef", "kind") == string(kinds.ExternalArtifact)
	if generated {
		l.artifacts[doc.Text("spec", "chartRef", "name")] = true
	}
	doc.With(yamlnode.Node{}, "spec", "values").Walk(func(key string, scalar yamlnode.Node) {
		text := scalar.Value
		switch key {
		case "valuesFiles", "valuesFile":
			l.paths = append(l.paths, artifact.Clean(text))
		case "chart", "value", "patch", "resourcesTemplate":
			names = names || strings.Contains(text, ".tgz")
			for _, folder := range folders {
				// The source may be made from a folder, so only the last part of a path is sure.
				if strings.Contains(text, path.Base(folder)) || key != "patch" && strings.ContainsAny(text, "$<") || artifact.Clean(text) == "." {
					names, used[folder] = true, true
				}
			}
		}
	})
	return names || generated && folders != nil
}

// feeds reports whether a file may be part of a chart that a release uses.
func (l *localCharts) feeds(name string) bool {
	return path.Ext(name) == ".tgz" && len(l.releases) > 0 || liesIn(name, l.copied) ||
		slices.ContainsFunc(l.paths, func(dir string) bool { return source.Under(name, dir) || strings.HasSuffix(name, "/"+dir) })
}

// hasUpgradesToJudge reports whether a change that affects no identity has an upgrade whose chart is at
// hand, or that can be judged without it.
func (c *Change) hasUpgradesToJudge(changed []string) bool {
	if !c.trees.WantUpdates && !c.HasReleaseTemplates() {
		return false
	}
	local := c.localCharts()
	for doc, edit := range c.upgraded {
		pulled := c.trees.PullsCharts && (edit.beyondImages || !c.trees.SkipsImages)
		if pulled || edit.beyondImages && c.onMachine(local.inGit[doc.Name]) || edit.namesObjects || kinds.Of(doc.Meta).IsRelease() && (local.any || local.releases[doc.Name]) {
			return true
		}
	}
	return slices.ContainsFunc(changed, local.feeds)
}

// onMachine reports whether a GitRepository with one of some names may be read without a download: from a clone, or from a submodule.
func (c *Change) onMachine(names []string) bool {
	for i := 0; c.Fetch != nil && names != nil && i < len(c.files); i++ {
		file := c.files[i]
		if !file.Has(discover.GitOrOCIRepository) {
			continue
		}
		for _, doc := range c.evaluator.Builder.Files.ReadID(c.head, file.Path, file.ID).Docs {
			if kinds.Of(doc.Meta) != kinds.GitRepository || !slices.Contains(names, doc.Name) {
				continue
			}
			if found := c.Fetch(deploy.GitSource(doc.Get("spec")), false); found.Dir != "" || found.Err != nil || doc.True("spec", "recurseSubmodules") {
				return true
			}
		}
	}
	return false
}

// SkippedUpdates counts the documents whose upgrade a harmless change leaves unrendered.
func (c *Change) SkippedUpdates() int { return len(c.upgraded) }
