package compare

import (
	"cmp"
	"slices"
	"sync"

	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/parsers/flux/internal/discover"
	"github.com/helmguard/helmguard/release"
)

// pairAcrossRoots makes the two exceptions to pairing within one entry point. A
// release of helm-operator has no entry point, wherever its successor is put.
// And a repository that gains or loses its entry points still has its releases.
func (c *comparison) pairAcrossRoots(diffs []*clusterDiff) {
	var removed, added []*deploy.Release
	diffOf, collisions := map[*deploy.Release]*clusterDiff{}, map[*deploy.Release]*release.Effect{}
	for _, d := range diffs {
		for _, ch := range d.changes {
			if cmp.Or(ch.before, ch.after).Cluster.Root.Kind == deploy.Umbrella {
				continue
			}
			if ch.after == nil {
				removed, diffOf[ch.before] = append(removed, ch.before), d
			} else if ch.before == nil {
				added, diffOf[ch.after], collisions[ch.after] = append(added, ch.after), d, ch.Collision
			}
		}
	}
	if len(added) == 0 {
		return
	}
	converts := func(before, after *deploy.Release) float64 {
		return pair.ScoreIf(before.IsOperator() && !after.IsOperator())
	}
	switches := func(before, after *deploy.Release) float64 {
		return pair.ScoreIf(before.Cluster.Root.UsesFlux() != after.Cluster.Root.UsesFlux())
	}
	paired := map[*deploy.Release]bool{}
	for _, p := range pair.Match(append(removed, c.unreachedOperatorReleases(diffs)...), added,
		criterion("same object", func(r *deploy.Release) pairKey { return pairKey{object: objectKey(r)} }, converts),
		criterion("same Helm identity", func(r *deploy.Release) pairKey { return pairKey{first: r.ID.Namespace, second: r.ID.Name} }, converts),
		criterion("same document", func(r *deploy.Release) pairKey { return pairKey{path: r.Path, text: r.Name} }, switches),
	) {
		if p.Before == nil || p.After == nil {
			continue
		}
		paired[p.Before] = true
		d := diffAsBuilt(c, p.Before.Cluster, p.After.Cluster, c.causes)
		ch := change{before: p.Before, after: p.After, Change: release.Change{PairedBy: p.By}}
		d.compareRelease(&ch)
		// The old root may well go on applying what the new one lacks.
		if ch.DataLoss = nil; !ch.Converted {
			ch.keepOnlyMove()
		}
		if ch.reportable() {
			ch.Collision = collisions[p.After]
			ch.Before, ch.After = d.model(p.Before, true), d.model(p.After, false)
			to := diffOf[p.After]
			to.changes, to.secrets = append(to.changes, ch), slices.Concat(to.secrets, d.secrets, d.base.Secrets)
			paired[p.After] = true
		}
	}
	dropPaired(diffs, paired)
}

// dropPaired drops the removals and additions of releases that have turned out to be one.
func dropPaired(diffs []*clusterDiff, paired map[*deploy.Release]bool) {
	for _, d := range diffs {
		d.changes = slices.DeleteFunc(d.changes, func(ch change) bool {
			return ch.after == nil && paired[ch.before] || ch.before == nil && paired[ch.after]
		})
	}
}

// keepOnlyMove drops what rests on knowing both sides' Kustomizations.
func (ch *change) keepOnlyMove() {
	ch.Doubt, ch.Handover, ch.NamespaceLoss = nil, nil, nil
	if ch.Move == nil {
		return
	}
	ch.Move.Outcome, ch.Move.Detail, ch.Move.Pruned = release.Reinstalled, reinstalls, nil
	if sameDocument(ch.before, ch.after) {
		ch.Move.Assumes = changedElsewhere
	}
}

const changedElsewhere = "no Kustomization outside the repository changed the release in the same way"

func sameDocument(before, after *deploy.Release) bool {
	was, is := before.Doc, after.Doc
	return was == is || was != nil && is != nil && was.Flow() == is.Flow()
}

// unreachedOperatorReleases returns those that head has lost from files which no entry point reached.
func (c *comparison) unreachedOperatorReleases(diffs []*clusterDiff) []*deploy.Release {
	var lost []*deploy.Release
	reached := sync.OnceValue(func() map[string]bool { return reachedFiles(diffs, false) })
	for _, file := range c.base.Files {
		if file.Has(discover.OperatorRelease) && !c.head.Scan(file.Path).Has(discover.OperatorRelease) && !reached()[file.Path] {
			lost = append(lost, c.base.EvaluateRoot(deploy.RootAround(file)).Releases...)
		}
	}
	return lost
}
