package deploy

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/parsers/flux/internal/discover"
)

// inferredRoots returns the places of the Kustomizations that no other reaches
// and that lie under no other's path. An app that is commented out lies under one.
func (f *Fleet) inferredRoots() []*Root {
	var own []declaration
	appliedBy, reached := map[string][]string{}, map[string]bool{}
	for _, d := range f.declared() {
		if isHidden(d.file) || f.InChart(d.file) || !f.ownSources()[d.source] && d.sourceKind != "ExternalArtifact" {
			continue
		}
		own = append(own, d)
		if prefix, ok := f.prefixOf(d); ok {
			dir := path.Join(prefix, d.path)
			appliedBy[dir] = append(appliedBy[dir], d.file)
			f.rawPlanner(prefix).Plan(kustomize.Spec{Path: d.path}).Paths(func(read string) { reached[read] = reached[read] || read != d.file })
		}
	}
	covered := func(file string) bool {
		for dir := range folders(file) {
			if slices.ContainsFunc(appliedBy[dir], func(other string) bool { return other != file }) {
				return true
			}
		}
		return reached[file]
	}
	var roots []*Root
	listed := map[string]bool{}
	var users map[string][]*kustomize.Layer
	for _, d := range own {
		if covered(d.file) {
			continue
		}
		if users == nil {
			users = f.outermostUsers()
		}
		prefix, ok := f.prefixOf(d)
		if !ok {
			prefix = "."
		}
		if dir := path.Dir(d.file); len(users[d.file]) == 0 && !listed[dir] {
			listed[dir] = true
			roots = append(roots, f.folderRoot(prefix, d.file))
		}
		for _, layer := range users[d.file] {
			if !covered(layer.File) {
				roots = append(roots, &Root{Kind: Inferred, Prefix: prefix, Path: relative(layer.Dir, prefix), File: d.file})
			}
		}
	}
	return nested(distinct(roots))
}

// nested joins each root to the outermost one above it that is a plain folder,
// since Flux scans such a folder to any depth. The folders that hold all
// clusters are none themselves.
func nested(roots []*Root) []*Root {
	scanned := map[string]*Root{}
	for _, root := range roots {
		if dir := root.Folder(); len(root.Files) > 0 && dir != "." && path.Base(dir) != "clusters" {
			scanned[dir] = root
		}
	}
	return slices.DeleteFunc(roots, func(root *Root) bool {
		var outer *Root
		for dir := range folders(root.Folder()) {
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
func (f *Fleet) folderRoot(prefix, file string) *Root {
	root := &Root{Kind: Inferred, Prefix: prefix, Path: relative(path.Dir(file), prefix), File: file}
	planner := f.rawPlanner(prefix)
	used := map[string]bool{}
	for _, name := range manifest.KustomizationNames {
		if slices.Contains(planner.View.List(root.Path), name) {
			planner.Plan(kustomize.Spec{Path: root.Path}).Paths(func(read string) { used[read] = true })
		}
	}
	for _, sibling := range f.marked(discover.Flux | discover.Support) {
		if path.Dir(sibling.Path) == path.Dir(file) && !used[sibling.Path] && f.holdsObjects(sibling) {
			root.Files = append(root.Files, path.Base(sibling.Path))
		}
	}
	if !slices.Contains(root.Files, path.Base(file)) {
		root.Files = append(root.Files, path.Base(file))
	}
	return root
}

// holdsObjects tells manifests from other YAML, and from templates.
func (f *Fleet) holdsObjects(file discover.File) bool {
	parsed := f.parse(file)
	return !file.Has(discover.Layer) && parsed.Err == nil && !slices.ContainsFunc(parsed.Docs, func(doc *manifest.Doc) bool {
		return doc.Invalid() != "" || strings.Contains(doc.Name+doc.Namespace, "{{")
	})
}

// InChart reports whether a file is a template of a Helm chart.
func (f *Fleet) InChart(file string) bool {
	for dir := range folders(file) {
		if path.Base(dir) == "templates" && f.loader.Surveys.File(f.Tree, path.Join(path.Dir(dir), "Chart.yaml")).ID != "" {
			return true
		}
	}
	return false
}

// outermostLayers returns the kustomizations that no other uses, and every file that any uses.
func (f *Fleet) outermostLayers() (layers []*kustomize.Layer, used map[string]bool) {
	used = map[string]bool{}
	for _, file := range f.marked(discover.Layer) {
		if layer := f.rawPlanner(".").Plan(kustomize.Spec{Path: path.Dir(file.Path)}); !isHidden(file.Path) && layer.File == file.Path {
			layers = append(layers, layer)
			layer.Paths(func(read string) { used[read] = used[read] || read != layer.File })
		}
	}
	return slices.DeleteFunc(layers, func(layer *kustomize.Layer) bool { return used[layer.File] || layer.IsComponent() }), used
}

// outermostUsers maps each file to the outermost kustomizations that read it.
func (f *Fleet) outermostUsers() map[string][]*kustomize.Layer {
	users := map[string][]*kustomize.Layer{}
	layers, _ := f.outermostLayers()
	for _, layer := range layers {
		layer.Paths(func(read string) { users[read] = append(users[read], layer) })
	}
	return users
}

// plainRoots serves a tree without entry points, whose clusters are set up elsewhere.
func (f *Fleet) plainRoots() []*Root {
	releases := map[string]bool{}
	for _, file := range f.marked(discover.Release) {
		releases[file.Path] = true
	}
	var roots []*Root
	layers, used := f.outermostLayers()
	for _, layer := range layers {
		if layer.ReadsAny(func(read string) bool {
			return releases[read] || !manifest.IsYAML(read) && f.loader.Surveys.File(f.Tree, read).Has(discover.Release)
		}) {
			roots = append(roots, &Root{Kind: Plain, Prefix: ".", Path: layer.Dir, File: layer.File})
		}
	}
	loose, holds := &Root{Kind: Loose, Prefix: ".", Path: "."}, false
	for _, file := range f.marked(discover.Flux | discover.Support) {
		if !used[file.Path] && !isHidden(file.Path) && !f.InChart(file.Path) && f.holdsObjects(file) {
			loose.Files, holds = append(loose.Files, file.Path), holds || releases[file.Path]
		}
	}
	if holds {
		roots = append(roots, loose)
	}
	return roots
}

// RootAround returns a root that applies one file which no entry point reaches:
// the folder of a kustomization, or else the file alone.
func RootAround(file discover.File) *Root {
	root := &Root{Kind: Loose, Name: "none", Prefix: ".", Path: ".", File: file.Path, Files: []string{file.Path}}
	switch {
	case file.Has(discover.Layer):
		root.Kind, root.Path, root.Files = Plain, path.Dir(file.Path), nil
	case file.Has(discover.Kustomization):
		root.Kind = Inferred
	}
	return root
}
