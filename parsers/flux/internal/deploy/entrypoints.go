package deploy

import (
	"cmp"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/parallel"
	"github.com/helmguard/helmguard/parsers/flux/internal/discover"
	"github.com/helmguard/helmguard/parsers/flux/internal/kinds"
	"github.com/helmguard/helmguard/release"
)

// findClusters evaluates the clusters of the surest kind of entry point that the tree has, and then its charts.
func (repo *Repository) findClusters() {
	repo.findEntryPoints()
	repo.Clusters = append(repo.Clusters, repo.evaluateRoots(repo.chartRoots())...)
}

func (repo *Repository) findEntryPoints() {
	if len(repo.options.Roots) > 0 {
		var roots []*Root
		for _, root := range repo.options.Roots {
			root.Kind, root.Prefix = Configured, cmp.Or(root.Prefix, ".")
			root.Path = relative(root.Path, root.Prefix)
			roots = append(roots, &root)
		}
		repo.Clusters, repo.HasEntryPoint = repo.evaluateRoots(roots), true
		return
	}
	if !repo.evaluator.Scans.HasFlux(repo.Tree, repo.filesWith(discover.Flux|discover.KustomizationFile), &repo.evaluator.Builder.Files) {
		return
	}
	repo.Clusters = dropInner(repo.declaredClusters())
	if repo.HasEntryPoint = repo.IsDeclared(); repo.HasEntryPoint {
		return
	}
	// The entry point of a sample says nothing of the rest.
	reached := repo.reached()
	inferred := slices.DeleteFunc(repo.inferredRoots(), func(root *Root) bool { return reached[root.File] })
	repo.Clusters = append(repo.Clusters, dropInner(repo.evaluateRoots(inferred))...)
	repo.Clusters = append(repo.Clusters, repo.evaluateRoots(distinctRoots(repo.unappliedBases()))...)
}

// IsDeclared reports whether the configuration or one of Flux's objects names a cluster that is no sample.
func (repo *Repository) IsDeclared() bool {
	return slices.ContainsFunc(repo.Clusters, func(c *Cluster) bool { return c.Root.IsDeclared() && c.Root.Confidence == release.Declared })
}

// Reaches reports whether any cluster reads a file.
func (repo *Repository) Reaches(file string) bool { return repo.reachedByAll()[file] }

// reached returns the files that the clusters found so far read.
func (repo *Repository) reached() map[string]bool {
	reached := map[string]bool{}
	for _, c := range repo.Clusters {
		c.AddReached(reached)
	}
	return reached
}

// declaredClusters evaluates the entry points that say what they are. A Kustomization
// that happens to lie in its own path is one only if no surer cluster applies it.
func (repo *Repository) declaredClusters() []*Cluster {
	sure := distinctRoots(append(repo.instanceRoots(), repo.syncedRoots(func(d declaration) bool { return d.Name == bootstrapName })...))
	clusters := repo.evaluateRoots(sure)
	applied := map[string]bool{}
	for _, c := range clusters {
		for _, applier := range c.Appliers {
			if !applier.IsEntryPoint() {
				applied[applier.Object.Path] = true
			}
		}
	}
	others := repo.syncedRoots(func(d declaration) bool { return d.Name != bootstrapName && !applied[d.file] })
	roots := distinctRoots(slices.Concat(sure, others, repo.patchedRoots(applied)))
	nameRoots(roots)
	return append(clusters, repo.evaluateRoots(roots[len(sure):])...)
}

// distinctRoots keeps the first root for each folder.
func distinctRoots(roots []*Root) []*Root {
	seen := map[string]bool{}
	return slices.DeleteFunc(roots, func(r *Root) bool {
		repeated := seen[r.Folder()] && r.Kind != Loose
		seen[r.Folder()] = true
		return repeated
	})
}

func (repo *Repository) evaluateRoots(roots []*Root) []*Cluster {
	nameRoots(roots)
	clusters := make([]*Cluster, len(roots))
	parallel.Each(len(roots), func(i int) {
		roots[i].Confidence = repo.confidenceOf(roots[i])
		clusters[i] = repo.EvaluateRoot(roots[i])
	})
	return clusters
}

// dropInner drops the candidates that turn out to be no entry point, or part of another.
func dropInner(clusters []*Cluster) []*Cluster {
	clusters = slices.DeleteFunc(clusters, func(c *Cluster) bool {
		return c.Root.Kind == Synced && !c.appliesItself && c.Appliers[0].Err == nil
	})
	if len(clusters) < 2 {
		return clusters
	}
	// within holds, for a folder or a file, the clusters that apply it below their entry point.
	within := map[string][]*Cluster{}
	for _, c := range clusters {
		for _, applier := range c.Appliers {
			if !applier.IsEntryPoint() && applier.Plan != nil {
				within[applier.Plan.Dir] = append(within[applier.Plan.Dir], c)
			}
		}
		for _, object := range c.Objects {
			if c.Root.Kind == Inferred && kinds.IsFlux(object.Meta) && !object.Appliers[0].IsEntryPoint() {
				within[object.Path] = append(within[object.Path], c)
			}
		}
	}
	dropped := map[*Cluster]bool{}
	for _, c := range slices.Backward(clusters) {
		dropped[c] = slices.ContainsFunc(slices.Concat(within[c.Root.Folder()], within[c.Root.File]), func(other *Cluster) bool {
			return other != c && !dropped[other]
		})
	}
	return slices.DeleteFunc(clusters, func(c *Cluster) bool { return dropped[c] })
}
