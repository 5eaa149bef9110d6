package compare

import (
	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// removed judges a deleted release that no other release succeeds.
func (s *Stack) removed(change *release.Change, old *plan.State) {
	effect := &release.Effect{
		Outcome: release.Uninstalled,
		Detail:  "Pulumi uninstalls it, with the volumes that its chart made.",
		Remedy:  "To keep it running, set `retainOnDelete: true` and run `pulumi up` before you remove it.",
		Pruned:  s.prunedWith(old),
	}
	heir, inherited := s.objectHeir(old)
	upserts := inherited && s.upserts(&plan.State{Provider: heir.Provider})
	switch {
	case old.Protect:
		effect = protected()
	case inherited && (!upserts || !old.Retain):
		change.After, change.Handover = &release.Release{Owner: string(heir.Owner)}, toObjects(upserts)
		change.Handover.Cause = s.gone(old)
		return
	case old.Retain && effect.Pruned != nil:
		effect.Detail = "`retainOnDelete` skips the uninstall, but Pulumi deletes the Namespace with the release in it."
		effect.Remedy = "To keep it running, set `retainOnDelete: true` on the Namespace too, in an earlier `pulumi up`."
	case old.Retain:
		effect = &release.Effect{Outcome: release.Orphaned, Detail: "It keeps running, and Pulumi no longer manages it.", Policy: "retainOnDelete"}
	}
	effect.Cause = s.gone(old)
	change.Removal = effect
}

// objectHeir returns a new plain object or chart that the old release already has.
func (s *Stack) objectHeir(old *plan.State) (plan.Object, bool) {
	wanted := []release.Object{{Name: old.Name.Value.String(), Namespace: old.Namespace.Value.String()}}
	if old.Install != nil {
		wanted = append(wanted, old.Install.Objects...)
	}
	for _, object := range wanted {
		for _, heir := range s.created[object.Name] {
			sameNamespace := object.Namespace == "" || heir.Namespace == "" || heir.Namespace == object.Namespace ||
				old.Namespace.Secret && heir.Namespace == old.Namespace.Value.String()
			if heir.Kind == object.Kind && sameNamespace && s.sameCluster(old, &plan.State{Provider: heir.Provider}, false) != release.Different {
				return *heir, true
			}
		}
	}
	return plan.Object{}, false
}

// toObjects is the fate of a release whose objects pass to a Chart or to plain resources.
func toObjects(upserts bool) *release.Effect {
	effect := &release.Effect{
		Outcome: release.Fails,
		Detail:  "Pulumi creates the release's objects as resources of their own while they are still there, which fails with \"already exists\".",
		Remedy: "Set `retainOnDelete: true` on the Release and run `pulumi up`. Then make this change with the provider's " +
			"`upsertExistingObjects` on: the objects are kept, and only Helm's record is left behind.",
	}
	if upserts {
		effect.Outcome = release.Missing
		effect.Detail = "The new resources adopt the release's objects, and the uninstall then deletes them, volumes and all. `pulumi up` succeeds."
	}
	return effect
}

// abandon corrects the removals of a stack that is gone as a whole: no `pulumi up` is left to run.
func abandon(changes []release.Change) {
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
