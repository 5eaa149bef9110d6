package compare

import (
	"cmp"
	"io/fs"
	"maps"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/prose"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
)

// notApplying returns the appliers of a cluster that apply nothing: they do not build, or
// hold a HelmRelease that the API server refuses.
func notApplying(c *deploy.Cluster) map[deploy.Ref]*deploy.Applier {
	appliers := map[deploy.Ref]*deploy.Applier{}
	for _, applier := range failed(c) {
		appliers[applier.ID] = applier
	}
	for i := 0; c != nil && i < len(c.Releases); i++ {
		if r := c.Releases[i]; r.Refused != "" {
			appliers[r.Applier().ID] = r.Applier()
		}
	}
	return appliers
}

// repaired returns the appliers that apply nothing in base, and apply again in head.
func (d *clusterDiff) repaired() map[deploy.Ref]*deploy.Applier {
	appliers := notApplying(d.base)
	if len(appliers) > 0 {
		still := notApplying(d.head)
		for id, applier := range appliers {
			if d.head == nil || still[id] != nil || failsIn(applier, d.head) {
				delete(appliers, id)
			}
		}
	}
	return appliers
}

// useAncestor compares a repaired applier with the last ancestor in which it worked.
// While an applier is broken, the cluster keeps what it last applied, so a move that
// was made meanwhile takes effect with the repair.
func (c *comparison) useAncestor(d *clusterDiff) {
	appliers := d.repaired()
	// What is past a limit was applied all along.
	maps.DeleteFunc(appliers, func(_ deploy.Ref, applier *deploy.Applier) bool { return applier.Err.IsLimit() })
	if len(appliers) == 0 {
		return
	}
	// errorIn returns why one of the appliers applies nothing in an ancestor, or nil.
	errorIn := func(tree fs.FS) (*deploy.Cluster, *source.Error) {
		previous := c.clusterIn(tree, d.base.Root)
		if previous == nil {
			return nil, nil
		}
		previous.BuildChanged(d.head)
		blocked := notApplying(previous)
		for _, applier := range d.base.Appliers {
			if appliers[applier.ID] == nil {
				continue
			}
			if err := failureIn(applier, previous); err != nil || blocked[applier.ID] != nil {
				return previous, cmp.Or(err, &source.Error{})
			}
		}
		return previous, nil
	}
	tree, err := source.LastWorking(c.trees.Ancestors, func(tree fs.FS) bool {
		_, err := errorIn(tree)
		return !err.Invalid()
	})
	var limit *source.Error
	if tree != nil {
		var previous *deploy.Cluster
		if previous, limit = errorIn(tree); previous != nil && limit == nil {
			causes := c.ancestorCauses.Get(source.ID(tree, "."), func() *causeFinder { return newCauseFinder(tree, c.trees.Head) })
			d.compareWithAncestor(previous, appliers, causes)
			return
		}
	}
	for _, applier := range d.base.Appliers {
		if appliers[applier.ID] == nil || applier.Err == nil {
			continue
		}
		gap := FailureGap(applier)
		gap.Reason = "in base, " + gap.Reason
		c.result.Gaps = append(c.result.Gaps, gap)
		if err != nil {
			limit = source.NewError(applier.Err.At, err)
		}
		d.reportUnbuilt(applier, counterpart(applier, d.head), cmp.Or(limit, applier.Err))
	}
}

// clusterIn returns the cluster of one of base's roots in an ancestor, where its
// folder may have another name. It returns nil if there was none yet.
func (c *comparison) clusterIn(tree fs.FS, root *deploy.Root) *deploy.Cluster {
	repo := c.ancestors.Get(source.ID(tree, "."), func() *deploy.Repository { return c.base.WithTree(tree) })
	if source.ID(tree, root.Folder()) != "" {
		return repo.EvaluateRoot(root)
	}
	for _, p := range pairClusters(repo.EvaluateAll(), c.base) {
		if p.After != nil && p.After.Root == root {
			return p.Before
		}
	}
	return nil
}

// compareWithAncestor compares what lies under some appliers with an earlier cluster, instead of base.
func (d *clusterDiff) compareWithAncestor(previous *deploy.Cluster, appliers map[deploy.Ref]*deploy.Applier, causes *causeFinder) {
	under := func(r *deploy.Release) bool {
		if r == nil {
			return false
		}
		for applier := r.Applier(); applier != nil; applier = applier.Parent {
			if appliers[applier.ID] != nil {
				return true
			}
		}
		return false
	}
	ancestorDiff := newClusterDiff(d.comparison, previous, d.head, causes)
	ancestorDiff.run()
	ancestorDiff.changes = slices.DeleteFunc(ancestorDiff.changes, func(ch change) bool { return !under(ch.before) && !under(ch.after) })
	compared := map[*deploy.Release]bool{}
	for _, ch := range ancestorDiff.changes {
		compared[ch.after] = ch.after != nil
		ch.addDetail(prose.SinceAncestor)
	}
	d.changes = slices.DeleteFunc(d.changes, func(ch change) bool { return compared[ch.after] || under(ch.before) && ch.after == nil })
	d.changes = append(d.changes, ancestorDiff.changes...)
	// Both sides of an update must be in base and head, which holds for the chart only if it has not changed since.
	for _, u := range ancestorDiff.updates {
		if chart := u.Before.Install.ChartPath; under(u.after) && (chart == "" || source.ID(previous.Repository.Tree, chart) == source.ID(d.trees.Base, chart)) {
			d.updates = append(d.updates, u)
		}
	}
	d.secrets = slices.Concat(d.secrets, ancestorDiff.secrets, previous.Secrets)
}
