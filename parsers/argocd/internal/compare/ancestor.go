package compare

import (
	"cmp"
	"io/fs"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/prose"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/argocd/internal/deploy"
	"github.com/helmguard/helmguard/release"
)

// useAncestor compares each repaired owner with the last ancestor in which it rendered. While it is broken,
// the cluster keeps what it last applied, so a move that was made meanwhile takes effect with the repair.
func (d *diff) useAncestor() {
	var repaired []*deploy.Owner
	for _, p := range d.owners {
		if p.Before != nil && p.After != nil && d.failureOf(p.Before).Invalid() && d.failureOf(p.After) == nil && (d.holdsRelease(p.Before) || d.holdsRelease(p.After)) {
			repaired = append(repaired, p.After)
		}
	}
	if repaired == nil {
		return
	}
	tree, err := source.LastWorking(d.trees.Ancestors, func(tree fs.FS) bool {
		earlier := d.since(tree, repaired[0])
		return !slices.ContainsFunc(repaired, func(is *deploy.Owner) bool { return earlier.failureOf(earlier.other[is]).Invalid() })
	})
	if tree == nil {
		for _, is := range repaired {
			failure := d.failureOf(d.other[is])
			if err != nil {
				failure = source.NewError(failure.At, err)
			}
			d.reportUnrendered(d.other[is], is, failure)
		}
		return
	}
	earlier := d.since(tree, repaired[0])
	earlier.run()
	isUnder := func(r *release.Release) bool { return earlier.isUnderAny(earlier.subjects[r], repaired) }
	// What base shows already is a change of an Application that went on syncing.
	isNew := func(before, after *release.Release) bool {
		app := cmp.Or(earlier.subjects[after], earlier.other[earlier.subjects[before]])
		return (isUnder(before) || isUnder(after)) && (app == nil || d.blockedBy(app) != nil)
	}
	for _, change := range earlier.changes {
		if isNew(change.Before, change.After) {
			for _, effect := range change.Effects() {
				effect.Detail += prose.SinceAncestor
			}
			d.changes = append(d.changes, change)
		}
	}
	// Both sides of an update must be in base and head, which holds for the chart only if it has not changed since.
	for _, update := range earlier.updates {
		if chart := update.Before.Install.ChartPath; isNew(update.Before, update.After) && (chart == "" || source.ID(tree, chart) == source.ID(d.trees.Base, chart)) {
			d.updates = append(d.updates, update)
		}
	}
}

// isUnderAny reports whether one of the owners, on either side, is or applies an owner or one above it.
func (d *diff) isUnderAny(at *deploy.Owner, owners []*deploy.Owner) bool {
	isOne := func(o *deploy.Owner) bool { return slices.Contains(owners, o) || slices.Contains(owners, d.other[o]) }
	for ; at != nil; at = at.Parent {
		if isOne(at) || slices.ContainsFunc(at.Appliers, isOne) {
			return true
		}
	}
	return false
}

// since returns the diff from an ancestor to the installation of head that has an owner.
func (d *diff) since(tree fs.FS, is *deploy.Owner) *diff {
	diffs := d.ancestors.Get(source.ID(tree, "."), func() []*diff {
		trees := d.trees
		trees.Base = tree
		c := newComparison(trees, d.base.WithTree(tree), d.head, d.matters)
		return c.installations(c.base.Roots, c.head.Roots)
	})
	for _, earlier := range diffs {
		if slices.ContainsFunc(earlier.owners, func(p ownerPair) bool { return p.After == is }) {
			return earlier
		}
	}
	return d.newDiff("", nil)
}
