package deploy

import (
	"path"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/layout"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/flux/internal/discover"
	"github.com/helmguard/helmguard/release"
)

// unappliedBases returns the roots of a repository whose clusters are set up elsewhere, and sets HasEntryPoint.
//
// An inferred root may be a cluster, or only a base with a Kustomization for a job of its own. The repository
// has an entry point if those that look like clusters apply most of its releases. What they do not reach is
// then not in use, and neither is what lies beside the folders that any Kustomization applies.
func (repo *Repository) unappliedBases() []*Root {
	reached, managed, applied, inClusters := repo.reached(), map[string]bool{}, map[string]bool{}, false
	hasCluster := false
	for _, c := range repo.Clusters {
		isCluster := c.addManagedFolders(managed) && c.Root.Confidence != release.Sample
		hasCluster, inClusters = hasCluster || isCluster, inClusters || isCluster && (c.Root.InClusters() || len(c.Root.Files) > 0)
		for i := 0; isCluster && i < len(c.Releases); i++ {
			applied[c.Releases[i].Path] = true
		}
	}
	roots, releases := repo.plainRoots(func(file string) bool {
		for dir := range source.Folders(file) {
			if managed[dir] {
				return false
			}
		}
		return !reached[file] && (len(repo.Clusters) == 0 || !layout.IsArchived(path.Dir(file)))
	})
	if repo.HasEntryPoint = hasCluster && (len(applied) > releases || len(applied) == releases && inClusters); repo.HasEntryPoint {
		return nil
	}
	return roots
}

// addManagedFolders adds the folders that the cluster applies or picks from, and reports
// whether it looks like a cluster: a base is a kustomization that stays within its folder.
func (c *Cluster) addManagedFolders(managed map[string]bool) bool {
	own := c.Root.Folder()
	isCluster := own == "." || c.Root.InClusters() || len(c.Root.Files) > 0
	for _, applier := range c.Appliers {
		if applier.IsEntryPoint() || applier.Plan == nil {
			continue
		}
		dir := applier.Plan.Dir
		if !source.Under(dir, own) {
			// From clusters/prod, apps/prod stands for all of apps.
			for isCluster = true; dir != "." && !source.Under(own, path.Dir(dir)); {
				dir = path.Dir(dir)
			}
		}
		managed[dir] = true
	}
	return isCluster
}

// InClusters reports whether the root lies in a folder named clusters.
func (r *Root) InClusters() bool { return slices.Contains(strings.Split(r.Folder(), "/"), "clusters") }

// plainRoots returns the outermost kustomizations and the loose manifests that hold a
// release, among some files. It also counts the files of their releases.
func (repo *Repository) plainRoots(among func(file string) bool) ([]*Root, int) {
	releases, held := map[string]bool{}, map[string]bool{}
	for _, file := range repo.filesWith(discover.HelmRelease) {
		releases[file.Path] = true
	}
	var roots []*Root
	kustomizations, used := repo.outermostKustomizations()
	for _, kust := range kustomizations {
		holds := false
		kust.Paths(func(read string) {
			if (releases[read] || !manifest.IsYAML(read) && repo.Scan(read).Has(discover.HelmRelease)) && among(kust.File) {
				holds, held[read] = true, true
			}
		})
		if holds {
			roots = append(roots, &Root{Kind: Plain, Prefix: ".", Path: kust.Dir, File: kust.File})
		}
	}
	// A file beside a kustomization that does not list it is left out on purpose, or by mistake.
	listed := map[string]bool{}
	for _, file := range repo.filesWith(discover.KustomizationFile) {
		listed[path.Dir(file.Path)] = true
	}
	loose, holds := &Root{Kind: Loose, Prefix: ".", Path: "."}, false
	for _, file := range repo.filesWith(discover.Flux | discover.Core) {
		name := file.Path
		if !used[name] && !listed[path.Dir(name)] && !isHidden(name) && among(name) && !repo.InChart(name) && repo.holdsObjects(file) {
			if loose.Files = append(loose.Files, name); releases[name] {
				holds, held[name] = true, true
			}
		}
	}
	if holds {
		roots = append(roots, loose)
	}
	return roots, len(held)
}
