package compare

import (
	"io/fs"
	"path"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
)

// minOverlap is how much two roots must share to be one cluster under a new name.
const minOverlap = 0.5

type clusterPair = pair.Pair[*deploy.Cluster]

// pairClusters finds each cluster of base in head.
func pairClusters(base, head *deploy.Repository) []clusterPair {
	after := head.Clusters
	if base.IsDeclared() && !head.IsDeclared() {
		// A broken or deleted gotk-sync.yaml does not make guesses better than what base knew.
		if kept := evaluateAllIn(base.Clusters, head); len(kept) > 0 {
			after = kept
		}
	}
	type key struct {
		usesFlux, loose, chart bool
		text                   string
	}
	by := func(text func(*deploy.Root) string) pair.Criterion[*deploy.Cluster, key] {
		return pair.Criterion[*deploy.Cluster, key]{Key: func(c *deploy.Cluster) (key, bool) {
			k := key{c.Root.UsesFlux(), c.Root.Kind == deploy.Loose, c.Root.Kind == deploy.Umbrella, text(c.Root)}
			return k, k.text != ""
		}}
	}
	alike := pair.Criterion[*deploy.Cluster, key]{
		Key: func(c *deploy.Cluster) (key, bool) {
			return key{usesFlux: c.Root.UsesFlux(), chart: c.Root.Kind == deploy.Umbrella}, true
		},
		Score: overlap(),
	}
	// A cluster that does not build has nothing to be recognised by.
	broken := pair.Criterion[*deploy.Cluster, key]{Key: alike.Key, Score: func(before, after *deploy.Cluster) float64 {
		return pair.ScoreIf(before.Root.UsesFlux() && source.ID(head.Tree, before.Root.Folder()) == "" && len(failed(after)) > len(failed(before)))
	}}
	pairs := pair.Match(base.Clusters, after,
		by(configuredName), by((*deploy.Root).Folder), by(func(r *deploy.Root) string { return r.File }), alike, broken)
	lost := false
	succeeded := slices.ContainsFunc(pairs, func(p clusterPair) bool { return p.Before == nil && p.After.Root.IsDeclared() })
	for i := range pairs {
		switch p := &pairs[i]; {
		case p.Before == nil:
		case head.DropsSync(p.Before.Root) && (p.After == nil || !p.After.Root.IsDeclared() || p.After.Root.File == p.Before.Root.File):
			p.After = nil
		case p.After == nil && succeeded && source.ID(head.Tree, p.Before.Root.File) == "":
			// One entry point is deleted and another declared: the old cluster is given up.
		case p.After == nil:
			p.After = evaluateIn(p.Before.Root, head)
			lost = lost || len(failed(p.After)) > 0
		default:
			p.Before, p.After = withBrokenFiles(p.Before, p.After.Root), withBrokenFiles(p.After, p.Before.Root)
		}
	}
	// While an entry point's file is broken, what it reached looks like entry points.
	return slices.DeleteFunc(pairs, func(p clusterPair) bool { return lost && p.Before == nil && !p.After.Root.IsDeclared() })
}

func configuredName(r *deploy.Root) string {
	if r.Kind == deploy.Configured || r.Installed != nil {
		return r.Name
	}
	return ""
}

// overlap rates two clusters by the names of what they apply. Paths, which all
// change when a folder moves, only break ties.
func overlap() func(before, after *deploy.Cluster) float64 {
	type features struct{ names, paths map[string]int }
	known := map[*deploy.Cluster]features{}
	of := func(c *deploy.Cluster) features {
		f, ok := known[c]
		if !ok {
			f = features{map[string]int{}, map[string]int{}}
			for _, r := range c.Releases {
				f.names["release "+r.Name], f.paths[r.Path], f.paths[r.ID.String()] = 1, 1, 1
			}
			for _, applier := range c.Appliers[1:] {
				f.names["applier "+applier.ID.Name], f.paths[applier.Spec.Text("path")+applier.Spec.Get("postBuild").Flow()] = 1, 1
			}
			known[c] = f
		}
		return f
	}
	return func(before, after *deploy.Cluster) float64 {
		names, paths := pair.Similarity(of(before).names, of(after).names), pair.Similarity(of(before).paths, of(after).paths)
		if max(names, paths) < minOverlap {
			return 0
		}
		return names + paths
	}
}

func evaluateAllIn(clusters []*deploy.Cluster, to *deploy.Repository) []*deploy.Cluster {
	var kept []*deploy.Cluster
	for _, c := range clusters {
		if loaded := evaluateIn(c.Root, to); loaded != nil {
			kept = append(kept, loaded)
		}
	}
	return kept
}

// evaluateIn evaluates a root in a tree that does not show it as one. The cluster goes on
// syncing its folder, whatever became of the file that said so.
func evaluateIn(root *deploy.Root, to *deploy.Repository) *deploy.Cluster {
	if _, err := fs.Stat(to.Tree, root.Folder()); err != nil || root.Kind == deploy.Configured || root.Installed != nil {
		return nil
	}
	kept := *root
	if len(root.Files) > 0 {
		if kept.Files = brokenFiles(root, to); len(kept.Files) == 0 {
			return nil
		}
	}
	loaded := to.EvaluateRoot(&kept)
	if root.Kind != deploy.Plain {
		return loaded
	}
	// A base that builds is now part of another root, or else is only no longer taken for one.
	if entry := loaded.Appliers[0]; entry.Plan.File == "" || entry.Err == nil && to.Reaches(entry.Plan.File) {
		return nil
	}
	return loaded
}

// brokenFiles returns the files of a root that another tree has, and cannot parse.
func brokenFiles(root *deploy.Root, in *deploy.Repository) []string {
	return slices.DeleteFunc(slices.Clone(root.Files), func(file string) bool {
		name := path.Join(root.Folder(), file)
		info, err := fs.Stat(in.Tree, name)
		return err != nil || info.IsDir() || in.Read(name).Err == nil
	})
}

// withBrokenFiles adds to a root that is a list of files those of its counterpart
// which it lacks only because they do not parse.
func withBrokenFiles(c *deploy.Cluster, other *deploy.Root) *deploy.Cluster {
	if len(c.Root.Files) == 0 || c.Root.Folder() != other.Folder() {
		return c
	}
	has := map[string]bool{}
	for _, file := range c.Root.Files {
		has[file] = true
	}
	missing := *other
	missing.Files = slices.DeleteFunc(slices.Clone(other.Files), func(file string) bool { return has[file] })
	broken := brokenFiles(&missing, c.Repository)
	if len(broken) == 0 {
		return c
	}
	root := *c.Root
	root.Files = slices.Concat(root.Files, broken)
	return c.Repository.EvaluateRoot(&root)
}
