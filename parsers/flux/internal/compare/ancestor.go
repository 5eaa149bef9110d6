package compare

import (
	"cmp"
	"io/fs"
	"maps"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/parsers/flux/internal/locate"
	"github.com/helmguard/helmguard/release"
)

// ancestor is a commit before base.
type ancestor struct {
	fleet   *deploy.Fleet
	locator func() *locate.Locator
}

func (c *comparer) ancestor(tree fs.FS) *ancestor {
	id := source.ID(tree, ".")
	if c.ancestors[id] == nil {
		c.ancestors[id] = &ancestor{fleet: c.base.Over(tree), locator: lazyLocator(tree, c.trees.Head)}
	}
	return c.ancestors[id]
}

// stuck returns the units of a cluster that apply nothing: they do not build, or
// hold a HelmRelease that the API server refuses.
func stuck(c *deploy.Cluster) map[deploy.Ref]*deploy.Unit {
	units := map[deploy.Ref]*deploy.Unit{}
	for _, unit := range failed(c) {
		units[unit.ID] = unit
	}
	for i := 0; c != nil && i < len(c.Releases); i++ {
		if r := c.Releases[i]; r.Refused != "" {
			units[r.Unit().ID] = r.Unit()
		}
	}
	return units
}

// repaired returns the units that are stuck in base, and not in head.
func (d *diff) repaired() map[deploy.Ref]*deploy.Unit {
	units := stuck(d.base)
	if len(units) > 0 {
		still := stuck(d.head)
		for id, unit := range units {
			if d.head == nil || still[id] != nil || failsIn(unit, d.head) {
				delete(units, id)
			}
		}
	}
	return units
}

// lookBack judges what a repair sets free. While a unit is stuck, the cluster
// keeps what it last applied, so a move made meanwhile takes effect with the
// repair. That is compared with the last ancestor in which the unit worked.
func (c *comparer) lookBack(d *diff) {
	units := d.repaired()
	// What is past a limit was applied all along.
	maps.DeleteFunc(units, func(_ deploy.Ref, unit *deploy.Unit) bool { return unit.Err != nil && unit.Err.Limit })
	if len(units) == 0 {
		return
	}
	// faultIn returns why one of the units applies nothing in an ancestor, or nil.
	faultIn := func(tree fs.FS) (*deploy.Cluster, *kustomize.Error) {
		earlier := c.clusterIn(tree, d.base.Root)
		if earlier == nil {
			return nil, nil
		}
		earlier.Verify(d.head)
		blocked := stuck(earlier)
		for _, unit := range d.base.Units {
			if units[unit.ID] == nil {
				continue
			}
			if fault := failureIn(unit, earlier); fault != nil || blocked[unit.ID] != nil {
				return earlier, cmp.Or(fault, &kustomize.Error{})
			}
		}
		return earlier, nil
	}
	tree, err := source.LastWorking(c.trees.Ancestors, func(tree fs.FS) bool {
		_, fault := faultIn(tree)
		return fault == nil || fault.Limit
	})
	var limit *kustomize.Error
	if tree != nil {
		var earlier *deploy.Cluster
		if earlier, limit = faultIn(tree); earlier != nil && limit == nil {
			d.measureFrom(earlier, units, c.ancestor(tree).locator)
			return
		}
	}
	for _, unit := range d.base.Units {
		if units[unit.ID] == nil || unit.Err == nil {
			continue
		}
		gap := Broken(unit)
		gap.Reason = "in base, " + gap.Reason
		c.result.Gaps = append(c.result.Gaps, gap)
		if err != nil {
			limit = kustomize.NewError(unit.Err.At, err)
		}
		d.unjudged(unit, counterpart(unit, d.head), cmp.Or(limit, unit.Err))
	}
}

// clusterIn returns the cluster of one of base's roots in an ancestor, where its
// folder may have another name. It returns nil if there was none yet.
func (c *comparer) clusterIn(tree fs.FS, root *deploy.Root) *deploy.Cluster {
	fleet := c.ancestor(tree).fleet
	if source.ID(tree, root.Folder()) != "" {
		return fleet.Load(root)
	}
	for _, p := range pairClusters(fleet.Discovered(), c.base) {
		if p.After != nil && p.After.Root == root {
			return p.Before
		}
	}
	return nil
}

// measureFrom compares what lies under some units with an earlier cluster, in place of base.
func (d *diff) measureFrom(earlier *deploy.Cluster, units map[deploy.Ref]*deploy.Unit, locator func() *locate.Locator) {
	under := func(r *deploy.Release) bool {
		for unit := unitOf(r); unit != nil; unit = unit.Parent {
			if units[unit.ID] != nil {
				return true
			}
		}
		return false
	}
	past := newDiff(d.comparer, earlier, d.head, locator)
	past.run()
	past.changes = slices.DeleteFunc(past.changes, func(ch change) bool { return !under(ch.before) && !under(ch.after) })
	judged := map[*deploy.Release]bool{}
	for _, ch := range past.changes {
		judged[ch.after] = ch.after != nil
		ch.explain(" Base does not build, so this is measured against the last commit that did.")
	}
	d.changes = slices.DeleteFunc(d.changes, func(ch change) bool { return judged[ch.after] || under(ch.before) && ch.after == nil })
	d.changes = append(d.changes, past.changes...)
	d.secrets = slices.Concat(d.secrets, past.secrets, earlier.Secrets)
}

func unitOf(r *deploy.Release) *deploy.Unit {
	if r == nil {
		return nil
	}
	return r.Unit()
}

// effects returns the facts that are so.
func (ch *change) effects() []*release.Effect {
	facts := []*release.Effect{ch.Move, ch.Doubt, ch.Handover, ch.ChartSwap, ch.NamespaceLoss, ch.Collision, ch.StorageMissing, ch.Removal}
	return slices.DeleteFunc(facts, func(fact *release.Effect) bool { return fact == nil })
}

func (ch *change) explain(sentence string) {
	for _, effect := range ch.effects() {
		effect.Detail += sentence
	}
}
