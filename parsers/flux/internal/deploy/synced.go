package deploy

import (
	"path"
	"regexp"
	"slices"
	"sync"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/flux/internal/artifact"
	"github.com/helmguard/helmguard/parsers/flux/internal/discover"
)

// syncedRoots returns the folders whose build reads a file that names that very
// folder as a Kustomization's path. Evaluating them tells whether they do apply themselves.
func (repo *Repository) syncedRoots(among func(declaration) bool) []*Root {
	var roots []*Root
	for _, d := range repo.declared() {
		bootstrapped := d.Name == bootstrapName
		// Without a path, it is more likely a patch than the entry point of the whole repository.
		if !among(d) || d.Get("spec", "kubeConfig").Exists() || !bootstrapped && !d.Get("spec", "path").Exists() {
			continue
		}
		prefix, ok := repo.prefixOf(d)
		if ok && repo.mayRead(prefix, d.path, d.file, d.Name) && (bootstrapped || !repo.appliedByAnother(d) && !repo.namesForeignSource(d)) {
			roots = append(roots, &Root{Kind: Synced, Prefix: prefix, Path: d.path, File: d.file, SyncAt: d.Get("metadata", "name").Location(d.file), entryPoint: d.Node, source: repo.sourceBeside(d)})
		}
	}
	return roots
}

// mayRead reports whether the build of a folder reads a file.
func (repo *Repository) mayRead(prefix, dir, file, name string) bool {
	if name == bootstrapName && source.Under(file, path.Join(prefix, dir)) {
		// A kustomization that is broken just now must not hide the cluster.
		return true
	}
	return repo.sourcePlanner(prefix, yamlnode.Node{}, kustomize.Current).Plan(kustomize.Spec{Path: dir}).ReadsAny(func(read string) bool { return read == file })
}

func (repo *Repository) appliedByAnother(d declaration) bool {
	return slices.ContainsFunc(repo.declared(), func(other declaration) bool {
		prefix, ok := repo.prefixOf(other)
		return ok && other.path != d.path && other.path != "." && other.source != "" && repo.mayRead(prefix, other.path, d.file, "")
	})
}

// namesForeignSource spots a Kustomization that takes the top of another
// repository, which would seem to hold every file of this one.
func (repo *Repository) namesForeignSource(d declaration) bool {
	return d.path == "." && d.source != "" && !repo.ownSources()[d.source]
}

// sourceBeside finds a declaration's source near it, for the sake of its ignore
// rules: the folder may not build without them.
func (repo *Repository) sourceBeside(d declaration) yamlnode.Node {
	for _, file := range repo.filesWith(discover.GitOrOCIRepository) {
		if path.Dir(file.Path) != path.Dir(d.file) {
			continue
		}
		for _, doc := range repo.parse(file).Docs {
			if doc.Kind == d.sourceKind && doc.Name == d.source {
				return doc.Node
			}
		}
	}
	return yamlnode.Node{}
}

var pathValue = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:value|path)["']?\s*:\s*["']?([\w.][\w./-]*)`)
})

// patchedRoots finds paths that only a JSON patch or an inline patch sets.
func (repo *Repository) patchedRoots(applied map[string]bool) []*Root {
	var roots []*Root
	for _, file := range repo.filesWith(discover.PathPatch) {
		for _, match := range pathValue().FindAllStringSubmatch(repo.parse(file).Text, -1) {
			if dir := artifact.Clean(match[1]); dir != "." && !applied[file.Path] && repo.isFolder(dir) && repo.mayRead(".", dir, file.Path, "") {
				roots = append(roots, &Root{Kind: Synced, Prefix: ".", Path: dir, File: file.Path})
			}
		}
	}
	return roots
}
