package compare

import (
	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// removed states the facts of a deleted release that no other release succeeds.
func (s *stackDiff) removed(change *release.Change, old *plan.State) {
	effect := &release.Effect{
		Outcome: release.Uninstalled,
		Detail:  "Pulumi uninstalls it, with the volumes that its chart made.",
		Remedy:  "To keep it running, set `retainOnDelete: true` and run `pulumi up` before you remove it.",
		Pruned:  s.prunedNamespace(old),
	}
	successor, succeeded := s.objectSuccessor(old)
	upserts := succeeded && s.upserts(&plan.State{Provider: successor.Provider})
	switch {
	case old.Protect:
		effect = protected()
	case succeeded && (!upserts || !old.Retain):
		change.After, change.Handover = &release.Release{Owner: string(successor.Owner)}, handoverToObjects(upserts)
		change.Handover.Cause = s.deletionLocation(old)
		return
	case old.Retain && effect.Pruned != nil:
		effect.Detail = "`retainOnDelete` skips the uninstall, but Pulumi deletes the Namespace with the release in it."
		effect.Remedy = "To keep it running, set `retainOnDelete: true` on the Namespace too, in an earlier `pulumi up`."
	case old.Retain:
		effect = &release.Effect{Outcome: release.Orphaned, Detail: "It keeps running, and Pulumi no longer manages it.", Policy: "retainOnDelete"}
	}
	effect.Cause = s.deletionLocation(old)
	change.Removal = effect
}

// objectSuccessor returns a new plain object or chart that the old release already has.
func (s *stackDiff) objectSuccessor(old *plan.State) (plan.Object, bool) {
	wanted := []release.Object{{Name: old.Name.Value.String(), Namespace: old.Namespace.Value.String()}}
	if old.Install != nil {
		wanted = append(wanted, old.Install.Objects...)
	}
	for _, object := range wanted {
		for _, successor := range s.created[object.Name] {
			sameNamespace := object.Namespace == "" || successor.Namespace == "" || successor.Namespace == object.Namespace ||
				old.Namespace.Secret && successor.Namespace == old.Namespace.Value.String()
			if successor.Kind == object.Kind && sameNamespace && s.sameCluster(old, &plan.State{Provider: successor.Provider}, false) != release.Different {
				return *successor, true
			}
		}
	}
	return plan.Object{}, false
}

// handoverToObjects returns the effect on a release whose objects pass to a Chart or to plain resources.
func handoverToObjects(upserts bool) *release.Effect {
	effect := refused("Pulumi creates the release's objects as resources of their own while they are still there, which fails with \"already exists\".",
		"Set `retainOnDelete: true` on the Release and run `pulumi up`. Then make this change with the provider's "+
			"`upsertExistingObjects` on: the objects are kept, and only Helm's record is left behind.")
	if upserts {
		effect.Outcome = release.Missing
		effect.Detail = "The new resources adopt the release's objects, and the uninstall then deletes them, volumes and all. `pulumi up` succeeds."
	}
	return effect
}

// markStackRemoved corrects the removals of a stack that is gone as a whole: no `pulumi up` is left to run.
func markStackRemoved(changes []release.Change) {
	for i := range changes {
		changes[i].Removal = &release.Effect{
			Outcome:  release.Orphaned,
			Detail:   "Its stack leaves the repository. Deleting the files uninstalls nothing.",
			Remedy:   "If the stack is still deployed, run `pulumi destroy` first, or hand the release over.",
			Cause:    changes[i].Removal.Cause,
			Harmless: true,
		}
	}
}
