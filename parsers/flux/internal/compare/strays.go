package compare

import (
	"slices"

	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/parsers/flux/internal/discover"
	"github.com/helmguard/helmguard/release"
)

// pairStrays makes the two exceptions to pairing within one entry point. A
// release of helm-operator has no entry point, wherever its successor is put.
// And a repository that gains or loses its entry points still has its releases.
func (c *comparer) pairStrays(diffs []*diff) {
	var removed, added []*deploy.Release
	home, collisions := map[*deploy.Release]*diff{}, map[*deploy.Release]*release.Effect{}
	for _, d := range diffs {
		for _, ch := range d.changes {
			if ch.after == nil {
				removed, home[ch.before] = append(removed, ch.before), d
			} else if ch.before == nil {
				added, home[ch.after], collisions[ch.after] = append(added, ch.after), d, ch.Collision
			}
		}
	}
	if len(added) == 0 {
		return
	}
	converts := func(before, after *deploy.Release) float64 {
		return scoreIf(before.IsOperator() && !after.IsOperator())
	}
	switches := func(before, after *deploy.Release) float64 {
		return scoreIf(before.In.Root.UsesFlux() != after.In.Root.UsesFlux())
	}
	settled := map[*deploy.Release]bool{}
	for _, p := range pair.Match(append(removed, c.unreachedOperatorReleases(diffs)...), added,
		step("same object", func(r *deploy.Release) pairKey { return pairKey{object: objectKey(r)} }, converts),
		step("same Helm identity", func(r *deploy.Release) pairKey { return pairKey{first: r.ID.Namespace, second: r.ID.Name} }, converts),
		step("same document", func(r *deploy.Release) pairKey { return pairKey{path: r.Path, text: r.Name} }, switches),
	) {
		if p.Before == nil || p.After == nil {
			continue
		}
		settled[p.Before] = true
		d := &diff{comparer: c, base: p.Before.In, head: p.After.In, locator: c.locator}
		ch := change{before: p.Before, after: p.After, Change: release.Change{PairedBy: p.By}}
		d.compare(&ch)
		if !ch.Converted {
			ch.keepOnlyMove()
		}
		if ch.isNews() {
			ch.Collision = collisions[p.After]
			ch.Before, ch.After = d.describe(p.Before, true), d.describe(p.After, false)
			to := home[p.After]
			to.changes, to.secrets = append(to.changes, ch), slices.Concat(to.secrets, d.secrets, d.base.Secrets)
			settled[p.After] = true
		}
	}
	for _, d := range diffs {
		d.changes = slices.DeleteFunc(d.changes, func(ch change) bool {
			return ch.after == nil && settled[ch.before] || ch.before == nil && settled[ch.after]
		})
	}
}

func scoreIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

// keepOnlyMove drops what rests on knowing both sides' Kustomizations.
func (ch *change) keepOnlyMove() {
	ch.Doubt, ch.Handover, ch.NamespaceLoss = nil, nil, nil
	if ch.Move == nil {
		return
	}
	ch.Move.Outcome, ch.Move.Detail, ch.Move.Pruned = release.Reinstalled, reinstalls, nil
	if was, is := ch.before.Doc, ch.after.Doc; was == is || was != nil && is != nil && was.Flow() == is.Flow() {
		ch.Move.Assumes = "no Kustomization outside the repository changed the release in the same way"
	}
}

// unreachedOperatorReleases returns those that head has lost from files which no entry point reached.
func (c *comparer) unreachedOperatorReleases(diffs []*diff) []*deploy.Release {
	var lost []*deploy.Release
	var reached map[string]bool
	for _, file := range c.base.Files {
		if !file.Has(discover.Operator) || c.head.Survey(file.Path).Has(discover.Operator) {
			continue
		}
		if reached == nil {
			reached = map[string]bool{}
			for _, d := range diffs {
				if d.base != nil {
					d.base.Reached(reached)
				}
			}
		}
		if !reached[file.Path] {
			lost = append(lost, c.base.Load(deploy.RootAround(file)).Releases...)
		}
	}
	return lost
}
