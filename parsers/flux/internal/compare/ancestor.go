package compare

import (
	"slices"
	"sync"

	"github.com/helmguard/helmguard/parsers/flux/internal/cluster"
	"github.com/helmguard/helmguard/parsers/flux/internal/locate"
	"github.com/helmguard/helmguard/release"
)

// ancestor is a commit before base, loaded when it is needed.
type ancestor struct {
	fleet   func() *cluster.Fleet
	locator func() *locate.Locator
}

func listAncestors(loader *cluster.Loader, trees release.Trees, options cluster.Options) []*ancestor {
	if trees.Ancestors == nil {
		return nil
	}
	var all []*ancestor
	for tree := range trees.Ancestors {
		all = append(all, &ancestor{
			fleet:   sync.OnceValue(func() *cluster.Fleet { return loader.Open(tree, options) }),
			locator: lazyLocator(tree, trees.Head),
		})
	}
	return all
}

// stuck returns the units of a cluster that apply nothing: they do not build, or
// hold a HelmRelease that the API server refuses.
func stuck(c *cluster.Cluster) map[cluster.Ref]*cluster.Unit {
	units := map[cluster.Ref]*cluster.Unit{}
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
func (d *diff) repaired() map[cluster.Ref]*cluster.Unit {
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
// repair. That is compared with the nearest ancestor in which the unit worked.
func (c *comparer) lookBack(d *diff) {
	units := d.repaired()
	if len(units) == 0 {
		return
	}
	under := func(r *cluster.Release) bool {
		for unit := unitOf(r); unit != nil; unit = unit.Parent {
			if units[unit.ID] != nil {
				return true
			}
		}
		return false
	}
	for _, a := range c.ancestors() {
		earlier := a.fleet().Load(d.base.Root)
		earlier.Verify(d.head)
		blocked := stuck(earlier)
		if slices.ContainsFunc(d.base.Units, func(unit *cluster.Unit) bool {
			return units[unit.ID] != nil && (blocked[unit.ID] != nil || failsIn(unit, earlier))
		}) {
			continue
		}
		past := newDiff(c, earlier, d.head, a.locator)
		past.run()
		past.changes = slices.DeleteFunc(past.changes, func(ch change) bool { return !under(ch.before) && !under(ch.after) })
		judged := map[*cluster.Release]bool{}
		for _, ch := range past.changes {
			judged[ch.after] = ch.after != nil
			ch.explain(" Base does not build, so this is measured against the last commit that did.")
		}
		d.changes = slices.DeleteFunc(d.changes, func(ch change) bool { return judged[ch.after] || under(ch.before) && ch.after == nil })
		d.changes = append(d.changes, past.changes...)
		d.secrets = slices.Concat(d.secrets, past.secrets, earlier.Secrets)
		return
	}
	for _, unit := range d.base.Units {
		if units[unit.ID] != nil && unit.Err != nil {
			gap := Broken(unit)
			gap.Reason = "in base, " + gap.Reason
			c.result.Gaps = append(c.result.Gaps, gap)
		}
	}
}

func unitOf(r *cluster.Release) *cluster.Unit {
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
