package compare

import (
	"slices"

	"github.com/helmguard/helmguard/release"
)

const named = release.Name | release.Namespace

// transition states what the apply does to a release that stays.
func transition(before, after *item) release.Change {
	s := after.step
	var change release.Change
	change.Differs, change.Unresolved = s.differences(before, after)
	if (change.Differs | change.Unresolved).Has(release.IdentityFields) {
		change.Causes = s.causes(before, after, change.Differs, change.Unresolved)
	}
	if change.Differs.Has(release.IdentityFields) {
		change.Move = s.move(before, after, change.Differs)
		change.Move.Cause = change.Causes[change.Differs.Each()[0]]
	} else if change.Unresolved.Has(release.IdentityFields) {
		change.Doubt = s.doubt(before, after, change.Unresolved)
		change.Doubt.Cause = change.Causes[change.Unresolved.Each()[0]]
	}
	if before.step != s || !mayBeOne(before.now, after.now) {
		change.Differs |= release.Owner
		if change.Handover = handover(before, after); change.Handover != nil && change.Unresolved.Has(named) {
			change.Handover.Assumes = "the new namespace and name, which cannot be known, equal the old ones"
		}
	}
	if before.step == s && !change.Differs.Has(release.Cluster) {
		var clusterLost bool
		change.ClusterLoss, clusterLost = s.clusterLoss(before, after)
		if !clusterLost && !(change.Differs | change.Unresolved).Has(release.Namespace) {
			change.NamespaceLoss = s.namespaceLoss(before, after)
		}
		if !clusterLost && !(change.Differs | change.Unresolved).Has(named|release.Owner) {
			change.Replacement = s.replacement(after)
		}
	}
	return change
}

func judge(p matched, rival *item) release.Change {
	change := release.Change{PairedBy: p.By}
	switch {
	case p.After == nil:
		change.Removal = p.Before.removal()
		return change
	case p.Before != nil:
		change = transition(p.Before, p.After)
		change.PairedBy = p.By
	default:
		change.Causes = map[release.Field]release.Location{
			release.Name:      p.After.written(p.After.Name),
			release.Namespace: p.After.written(p.After.Namespace),
		}
	}
	change.BadImport = p.After.badImport(&change)
	if rival != nil {
		change.Collision = p.After.collision(rival, p.Before)
	}
	return change
}

func effects(c *release.Change) []*release.Effect {
	all := []*release.Effect{c.BadImport, c.Move, c.Handover, c.ClusterLoss, c.NamespaceLoss, c.Collision, c.Replacement, c.Doubt, c.Removal}
	return slices.DeleteFunc(all, func(effect *release.Effect) bool { return effect == nil })
}

// Harm returns the first fact of a change that is worth more than a note, or nil.
func Harm(change *release.Change) *release.Effect {
	facts := effects(change)
	if i := slices.IndexFunc(facts, func(fact *release.Effect) bool { return !fact.Harmless && fact.Policy == "" }); i >= 0 {
		return facts[i]
	}
	return nil
}
