package compare

import (
	"slices"

	"github.com/helmguard/helmguard/parsers/pulumi/internal/discover"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// removed states the facts of a deleted release that no other release succeeds.
func (s *stackDiff) removed(change *release.Change, old *plan.State) {
	effect := &release.Effect{
		Outcome: release.Uninstalled,
		Detail:  "Pulumi uninstalls it.",
		Remedy:  "Restore it. To leave it running, set `retainOnDelete: true` and run `pulumi up` before you remove it.",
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
		effect.Detail = "The new resources adopt the release's objects, and the uninstall then deletes them. `pulumi up` succeeds."
	}
	return effect
}

// markLeftInOldProgram finds the removals that come of running another program file, while the old one still declares them.
func (c *comparison) markLeftInOldProgram(changes []release.Change, project projectPair) {
	if project.base == nil || project.head == nil || project.base.Program == project.head.Program {
		return
	}
	cause := project.head.Program
	if c.delta.Differs(project.head.File) {
		cause = project.head.File
	}
	markStillDeclared(changes, c.delta.FirstEdit(cause), func(at release.Location) bool {
		return !c.delta.File(at.Path).Deleted && !c.delta.Dropped(at)
	})
}

// markDroppedByConfig finds the removals of a preview for which only the stack's file is edited.
func (c *comparison) markDroppedByConfig(changes []release.Change, project projectPair, stack string) {
	file := project.subject().Stacks[stack]
	if !c.delta.Differs(file) || slices.ContainsFunc(c.changedSources(), func(name string) bool {
		return discover.IsCode(name) || project.holds(name) && !isStackFile(project.subject(), name)
	}) {
		return
	}
	markStillDeclared(changes, c.delta.FirstEdit(file), func(at release.Location) bool { return c.cache.FileUsesReleases(c.trees.Head, at.Path) })
}

func markStillDeclared(changes []release.Change, cause release.Location, inHead func(release.Location) bool) {
	for i := range changes {
		if removal := changes[i].Removal; removal != nil && removal.Outcome == release.Uninstalled && inHead(changes[i].Before.Declared) {
			removal.StillDeclared, removal.Cause = true, cause
		}
	}
}

// markStackRemoved corrects the removals of a stack that is gone as a whole: no `pulumi up` is left to run.
func markStackRemoved(changes []release.Change) {
	for i := range changes {
		changes[i].DataLoss = nil
		changes[i].Removal = &release.Effect{
			Outcome:  release.Orphaned,
			Detail:   "Its stack leaves the repository. Deleting the files uninstalls nothing.",
			Remedy:   "If the stack is still deployed, run `pulumi destroy` first, or hand the release over.",
			Cause:    changes[i].Removal.Cause,
			Harmless: true,
		}
	}
}
