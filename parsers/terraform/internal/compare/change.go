package compare

import (
	"slices"

	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/release"
)

const nameFields = release.Name | release.Namespace

// keptChange states what the apply does to a release that stays.
func keptChange(before, after *instance) release.Change {
	d := after.diff
	var change release.Change
	change.Differs, change.Unresolved = d.differences(before, after)
	if (change.Differs | change.Unresolved).Has(release.IdentityFields) {
		change.Causes = d.causes(before, after, change.Differs, change.Unresolved)
	}
	if change.Differs.Has(release.IdentityFields) {
		change.Move = d.move(before, after, change.Differs)
		change.Move.Cause = change.Causes[change.Differs.Each()[0]]
	} else if change.Unresolved.Has(release.IdentityFields) {
		change.Doubt = d.doubt(before, after, change.Unresolved)
		change.Doubt.Cause = change.Causes[change.Unresolved.Each()[0]]
	}
	if before.diff == d && (d.losesState() || d.state == release.Unresolved) {
		if d.addStateChange(&change, before, after); d.losesState() {
			return change
		}
	}
	if before.diff != d || !mayBeSameInstance(before.headAddress, after.headAddress) {
		change.Differs |= release.Owner
		if change.Differs.Has(nameFields) {
			moveToNewAddress(before, change.Move)
		} else if change.Handover = handover(before, after); change.Handover != nil && change.Unresolved.Has(nameFields) {
			change.Handover.Assumes = "the new namespace and name, which cannot be known, equal the old ones"
		} else if change.Handover != nil && before.diff != d && before.storageKey() != after.storageKey() && clusterAcrossRoots(before, after) != release.Same {
			change.Handover.Assumes = "both roots give the cluster's name the same value"
		}
	}
	if before.diff == d && !change.Differs.Has(release.Cluster) {
		var clusterLost bool
		change.ClusterLoss, clusterLost = d.clusterLoss(before, after)
		if !clusterLost && !(change.Differs | change.Unresolved).Has(release.Namespace) {
			change.NamespaceLoss = d.namespaceLoss(before, after)
		}
		if !clusterLost && !(change.Differs | change.Unresolved).Has(nameFields|release.Owner) {
			change.Replacement = d.replacement(before, after)
		}
	}
	return change
}

// changeOf states the facts of one pair. Holder, which may be nil, already has the storage key of its After.
func changeOf(p releasePair, holder *instance) release.Change {
	change := release.Change{PairedBy: p.By}
	switch {
	case p.After == nil:
		change.Removal = p.Before.removal()
		if change.Removal != nil {
			change.Removal.Detail += pair.Undecided(p.Candidates, func(inst *instance) string { return inst.Owner })
		}
		return change
	case p.Before != nil:
		change = keptChange(p.Before, p.After)
		change.PairedBy = p.By
	default:
		change.Causes = map[release.Field]release.Location{
			release.Name:      p.After.addedCause(p.After.Name),
			release.Namespace: p.After.addedCause(p.After.Namespace),
		}
	}
	change.BadImport = p.After.badImport(&change)
	if holder != nil {
		change.Collision = p.After.collision(holder, p.Before)
	}
	return change
}

// firstHarm returns the first fact of a change that is worth more than a note, or nil.
func firstHarm(change *release.Change) *release.Effect {
	facts := change.Effects()
	if i := slices.IndexFunc(facts, func(fact *release.Effect) bool { return !fact.Harmless && fact.Policy == "" }); i >= 0 {
		return facts[i]
	}
	return nil
}
