package deploy

import (
	"cmp"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/parsers/flux/internal/discover"
)

// discover loads the clusters of the surest kind of entry point that the tree has.
func (f *Fleet) discover() {
	if len(f.options.Roots) > 0 {
		var roots []*Root
		for _, root := range f.options.Roots {
			root.Kind, root.Prefix = Configured, cmp.Or(root.Prefix, ".")
			root.Path = relative(root.Path, root.Prefix)
			roots = append(roots, &root)
		}
		f.Clusters = f.loadAll(roots)
		return
	}
	if !f.loader.Surveys.HasFlux(f.Tree, f.marked(discover.Flux|discover.Layer), &f.loader.Builder.Files) {
		return
	}
	for _, find := range []func() []*Cluster{
		f.declaredClusters,
		func() []*Cluster { return f.loadAll(f.inferredRoots()) },
		func() []*Cluster { return f.loadAll(distinct(f.plainRoots())) },
	} {
		if f.Clusters = outermost(find()); len(f.Clusters) > 0 {
			return
		}
	}
}

// declaredClusters loads the entry points that say what they are. A Kustomization
// that happens to lie in its own path is one only if no surer cluster applies it.
func (f *Fleet) declaredClusters() []*Cluster {
	sure := distinct(append(f.instanceRoots(), f.syncedRoots(func(d declaration) bool { return d.Name == bootstrapName })...))
	clusters := f.loadAll(sure)
	applied := map[string]bool{}
	for _, c := range clusters {
		for _, unit := range c.Units {
			if !unit.IsEntry() {
				applied[unit.Object.Path] = true
			}
		}
	}
	others := f.syncedRoots(func(d declaration) bool { return d.Name != bootstrapName && !applied[d.file] })
	roots := distinct(slices.Concat(sure, others, f.patchedRoots(applied)))
	nameRoots(roots)
	return append(clusters, f.loadAll(roots[len(sure):])...)
}

// distinct keeps the first root for each folder.
func distinct(roots []*Root) []*Root {
	seen := map[string]bool{}
	return slices.DeleteFunc(roots, func(r *Root) bool {
		repeated := seen[r.Folder()] && r.Kind != Loose
		seen[r.Folder()] = true
		return repeated
	})
}

func (f *Fleet) loadAll(roots []*Root) []*Cluster {
	nameRoots(roots)
	clusters := make([]*Cluster, len(roots))
	kustomize.Each(len(roots), func(i int) { clusters[i] = f.Load(roots[i]) })
	return clusters
}

// outermost drops the candidates that turn out to be no entry point, or part of another.
func outermost(clusters []*Cluster) []*Cluster {
	clusters = slices.DeleteFunc(clusters, func(c *Cluster) bool {
		return c.Root.Kind == Synced && !c.appliesItself && c.Units[0].Err == nil
	})
	if len(clusters) < 2 {
		return clusters
	}
	// within holds, for a folder or a file, the clusters that apply it below their entry.
	within := map[string][]*Cluster{}
	for _, c := range clusters {
		for _, unit := range c.Units {
			if !unit.IsEntry() && unit.Plan != nil {
				within[unit.Plan.Dir] = append(within[unit.Plan.Dir], c)
			}
		}
		for _, object := range c.Objects {
			if c.Root.Kind == Inferred && object.Role.IsFlux() && !object.Units[0].IsEntry() {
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
