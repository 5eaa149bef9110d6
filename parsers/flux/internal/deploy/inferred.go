package deploy

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/install"
	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/flux/internal/discover"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
	"github.com/helmguard/helmguard/release"
)

// inferredRoots returns the folders of the Kustomizations that no other reaches
// and that lie under no other's path. An app that is commented out lies under one.
func (repo *Repository) inferredRoots() []*Root {
	var own []declaration
	appliedBy, reached := map[string][]string{}, map[string]bool{}
	for _, d := range repo.declared() {
		if isHidden(d.file) || repo.InChart(d.file) || !repo.ownSources()[d.source] && d.sourceKind != string(kinds.ExternalArtifact) {
			continue
		}
		own = append(own, d)
		if prefix, ok := repo.prefixOf(d); ok {
			dir := path.Join(prefix, d.path)
			appliedBy[dir] = append(appliedBy[dir], d.file)
			repo.rawPlanner(prefix).Plan(kustomize.Spec{Path: d.path}).Paths(func(read string) { reached[read] = reached[read] || read != d.file })
		}
	}
	covered := func(file string) bool {
		for dir := range source.Folders(file) {
			if slices.ContainsFunc(appliedBy[dir], func(other string) bool { return other != file }) {
				return true
			}
		}
		return reached[file]
	}
	var roots []*Root
	listed := map[string]bool{}
	var users map[string][]*kustomize.Kustomization
	for _, d := range own {
		if covered(d.file) {
			continue
		}
		if users == nil {
			users = repo.outermostUsers()
		}
		prefix, ok := repo.prefixOf(d)
		if !ok {
			prefix = "."
		}
		if dir := path.Dir(d.file); len(users[d.file]) == 0 && !listed[dir] {
			listed[dir] = true
			roots = append(roots, repo.folderRoot(prefix, d.file))
		}
		for _, kust := range users[d.file] {
			if !covered(kust.File) {
				roots = append(roots, &Root{Kind: Inferred, Prefix: prefix, Path: relative(kust.Dir, prefix), File: d.file})
			}
		}
	}
	return joinNested(distinctRoots(roots))
}

// joinNested joins each root to the outermost one above it that is a plain folder,
// since Flux scans such a folder to any depth. The folders that hold all
// clusters are none themselves.
func joinNested(roots []*Root) []*Root {
	scanned := map[string]*Root{}
	for _, root := range roots {
		if dir := root.Folder(); len(root.Files) > 0 && dir != "." && path.Base(dir) != "clusters" {
			scanned[dir] = root
		}
	}
	return slices.DeleteFunc(roots, func(root *Root) bool {
		var outer *Root
		for dir := range source.Folders(root.Folder()) {
			outer = cmp.Or(scanned[dir], outer)
		}
		if outer == nil {
			return false
		}
		dir := relative(root.Folder(), outer.Folder())
		if len(root.Files) == 0 {
			outer.Files = append(outer.Files, dir)
		}
		for _, file := range root.Files {
			outer.Files = append(outer.Files, path.Join(dir, file))
		}
		return true
	})
}

// folderRoot applies the manifests that lie beside a file.
func (repo *Repository) folderRoot(prefix, file string) *Root {
	root := &Root{Kind: Inferred, Prefix: prefix, Path: relative(path.Dir(file), prefix), File: file}
	planner := repo.rawPlanner(prefix)
	used := map[string]bool{}
	for _, name := range manifest.KustomizationNames {
		if slices.Contains(planner.View.List(root.Path), name) {
			planner.Plan(kustomize.Spec{Path: root.Path}).Paths(func(read string) { used[read] = true })
		}
	}
	for _, sibling := range repo.filesWith(discover.Flux | discover.Core) {
		if path.Dir(sibling.Path) == path.Dir(file) && !used[sibling.Path] && repo.holdsObjects(sibling) {
			root.Files = append(root.Files, path.Base(sibling.Path))
		}
	}
	if !slices.Contains(root.Files, path.Base(file)) {
		root.Files = append(root.Files, path.Base(file))
	}
	return root
}

// holdsObjects tells manifests from other YAML, and from templates.
func (repo *Repository) holdsObjects(file discover.File) bool {
	parsed := repo.parse(file)
	return !file.Has(discover.KustomizationFile) && parsed.Err == nil && !slices.ContainsFunc(parsed.Docs, func(doc *manifest.Doc) bool {
		return doc.Invalid() != "" || strings.Contains(doc.Name+doc.Namespace, "{{")
	})
}

// InChart reports whether a file is a template of a Helm chart.
func (repo *Repository) InChart(file string) bool { return install.IsTemplate(repo.Tree, file) }

// outermostKustomizations returns the kustomizations that no other uses, and every file that any uses.
func (repo *Repository) outermostKustomizations() (kustomizations []*kustomize.Kustomization, used map[string]bool) {
	used = map[string]bool{}
	for _, file := range repo.filesWith(discover.KustomizationFile) {
		if kust := repo.rawPlanner(".").Plan(kustomize.Spec{Path: path.Dir(file.Path)}); !isHidden(file.Path) && kust.File == file.Path {
			kustomizations = append(kustomizations, kust)
			kust.Paths(func(read string) { used[read] = used[read] || read != kust.File })
		}
	}
	return slices.DeleteFunc(kustomizations, func(kust *kustomize.Kustomization) bool { return used[kust.File] || kust.IsComponent() }), used
}

// outermostUsers maps each file to the outermost kustomizations that read it.
func (repo *Repository) outermostUsers() map[string][]*kustomize.Kustomization {
	users := map[string][]*kustomize.Kustomization{}
	kustomizations, _ := repo.outermostKustomizations()
	for _, kust := range kustomizations {
		kust.Paths(func(read string) { users[read] = append(users[read], kust) })
	}
	return users
}

// RootAround returns a root that applies one file which no entry point reaches:
// the folder of a kustomization, or else the file alone.
func RootAround(file discover.File) *Root {
	root := &Root{Kind: Loose, Name: "none", Confidence: release.Inferred, Prefix: ".", Path: ".", File: file.Path, Files: []string{file.Path}}
	switch {
	case file.Has(discover.KustomizationFile):
		root.Kind, root.Path, root.Files = Plain, path.Dir(file.Path), nil
	case file.Has(discover.Kustomization):
		root.Kind = Inferred
	}
	return root
}
