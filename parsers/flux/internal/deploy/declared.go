package deploy

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/parallel"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/flux/internal/artifact"
	"github.com/helmguard/helmguard/parsers/flux/internal/discover"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
)

// bootstrapName is what `flux bootstrap` calls its namespace, source and Kustomization.
const bootstrapName = "flux-system"

// declaration is a Flux Kustomization as a file writes it, before any build.
// It may be a patch's fragment, or not be deployed at all.
type declaration struct {
	*manifest.Doc
	file string
	// path is its spec.path. Source is empty for a fragment.
	path, sourceKind, source string
}

func (repo *Repository) declarations() []declaration {
	files := repo.filesWith(discover.Kustomization)
	parallel.Each(len(files), func(i int) { repo.parse(files[i]) })
	var all []declaration
	for _, file := range files {
		for _, doc := range repo.parse(file).Docs {
			spec := doc.Get("spec")
			if kinds.Of(doc.Meta) == kinds.Kustomization && (spec.Get("path").Exists() || spec.Get("sourceRef").Exists()) {
				all = append(all, declaration{
					Doc: doc, file: file.Path, path: artifact.Clean(spec.Text("path")),
					sourceKind: spec.Text("sourceRef", "kind"), source: spec.Text("sourceRef", "name"),
				})
			}
		}
	}
	return all
}

// prefixOf returns the folder under which a declaration's path exists: the top
// for a git source, and for an OCI source any folder above the file.
func (repo *Repository) prefixOf(d declaration) (string, bool) {
	if d.sourceKind != string(kinds.OCIRepository) {
		return ".", d.sourceKind != "Bucket" && d.sourceKind != string(kinds.ExternalArtifact) && repo.isFolder(d.path)
	}
	prefix, ok := repo.artifactFolder(d.path, slices.Collect(source.Folders(d.file)))
	return prefix, ok && (d.path == "." || repo.isOwnArtifact(d, prefix))
}

// isOwnArtifact reports whether an OCI source is a folder above its Kustomization. An app's artifact
// often has the same overlays as the folder that deploys it, so a Kustomization that would
// apply itself needs a further sign: bootstrap's names, its source's name, or others of that source.
func (repo *Repository) isOwnArtifact(d declaration, prefix string) bool {
	if d.Name == bootstrapName || d.source == bootstrapName || !repo.mayRead(prefix, d.path, d.file, "") {
		return true
	}
	if d.Get("spec", "targetNamespace").Exists() {
		return false
	}
	names := strings.Split(path.Join(prefix, d.path), "/")
	return slices.Contains(names, d.source) || slices.Contains(names, path.Base(repo.sourceBeside(d).Text("spec", "url"))) ||
		slices.ContainsFunc(repo.declared(), func(other declaration) bool {
			return other.source == d.source && other.path != d.path && repo.isFolder(path.Join(prefix, other.path))
		})
}

// artifactFolder picks, of the folders under which a path exists, the one under
// which most paths of Kustomizations with an OCI source do.
func (repo *Repository) artifactFolder(name string, candidates []string) (string, bool) {
	candidates = slices.DeleteFunc(candidates, func(dir string) bool { return !repo.isFolder(path.Join(dir, name)) })
	if len(candidates) < 2 {
		return strings.Join(candidates, ""), len(candidates) == 1
	}
	scores := map[string]int{}
	for _, d := range repo.declared() {
		for _, dir := range candidates {
			if d.sourceKind == string(kinds.OCIRepository) && d.path != "." && repo.isFolder(path.Join(dir, d.path)) {
				scores[dir]++
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b string) int { return scores[b] - scores[a] })
	return candidates[0], scores[candidates[0]] > scores[candidates[1]]
}

// shallowFolders lists the folders that CI may publish as an artifact.
func (repo *Repository) shallowFolders() []string {
	const maxDepth = 3
	var dirs []string
	_ = fs.WalkDir(repo.Tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return nil
		}
		if dirs = append(dirs, name); strings.Count(name, "/") >= maxDepth-1 {
			return fs.SkipDir
		}
		return nil
	})
	return dirs
}

// guessOwnSources returns the names of the sources that seem to be this
// repository, for roots that do not say. Paths such as ./apps exist in many
// repositories, so a source with a URL of its own counts only failing all others.
func (repo *Repository) guessOwnSources() map[string]bool {
	found, missed, used := map[string]int{}, map[string]int{}, map[string]bool{}
	for _, d := range repo.declared() {
		if d.source == "" || strings.Contains(d.path, "${") || d.sourceKind == string(kinds.ExternalArtifact) {
			continue
		}
		used[d.source] = true
		if _, ok := repo.prefixOf(d); !ok {
			missed[d.source]++
		} else if d.path != "." {
			found[d.source]++
		}
	}
	defined := map[string]bool{}
	for _, file := range repo.filesWith(discover.GitOrOCIRepository) {
		for _, doc := range repo.parse(file).Docs {
			defined[doc.Name] = defined[doc.Name] || kinds.Of(doc.Meta) == kinds.GitRepository || kinds.Of(doc.Meta) == kinds.OCIRepository
		}
	}
	own := map[string]bool{bootstrapName: true}
	settled, best := used[bootstrapName], ""
	for _, name := range slices.Sorted(maps.Keys(used)) {
		if found[name] < missed[name] || found[name] == 0 && len(used) > 1 {
			continue
		}
		if !defined[name] {
			own[name], settled = true, true
		}
		if best == "" || found[name] > found[best] {
			best = name
		}
	}
	if !settled && best != "" {
		own[best] = true
	}
	return own
}
