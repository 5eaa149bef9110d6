package compare

import (
	"cmp"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// deletesNamespace reports whether a step is going to delete the Namespace that it had.
func deletesNamespace(step *plan.Step) bool {
	if name, _ := step.Old.Name.Value.Text(); kube.Undeletable(name) {
		return false
	}
	return (step.Op == plan.Delete || step.Op == plan.Replace && !step.Unsure) && !step.Old.Retain
}

// deletedNamespace returns the step that deletes a release's Namespace, or nil.
// It is certain unless the two have providers that cannot be compared.
func (s *stackDiff) deletedNamespace(old *plan.State) (deleted *plan.Step, certain bool) {
	managed := false
	for _, step := range s.oldNamespaces[old.Namespace.Value] {
		switch s.sameCluster(old, step.Old, true) {
		case release.Same:
			if managed = true; deletesNamespace(step) {
				return step, true
			}
		case release.Unresolved:
			if deletesNamespace(step) {
				deleted = step
			}
		case release.Different:
		}
	}
	if managed {
		return nil, false
	}
	return deleted, false
}

// prunedNamespace returns a release's old Namespace if that is deleted too.
func (s *stackDiff) prunedNamespace(old *plan.State) []release.Object {
	if step, certain := s.deletedNamespace(old); !certain || step.Old.Protect {
		return nil
	}
	return []release.Object{{Kind: "Namespace", Name: old.Namespace.Shown().String(), Fate: release.Pruned}}
}

const goesWithNamespace = "The release goes with it, volumes and all, while the stack still lists it and `pulumi up` succeeds."

// namespaceLoss returns the effect on a release that stays where it is, if its Namespace does not.
func (s *stackDiff) namespaceLoss(step *plan.Step) *release.Effect {
	deleted, certain := s.deletedNamespace(step.Old)
	if deleted == nil {
		return nil
	}
	effect := &release.Effect{
		Outcome: release.Missing,
		Detail:  "Pulumi deletes the Namespace. " + goesWithNamespace,
		Remedy: "Keep the Namespace, or set `retainOnDelete: true` on it in an earlier `pulumi up`. " +
			"A release follows its Namespace only if `namespace` is that resource's output; `dependsOn` is not enough.",
		Related: s.related(deleted, "the Namespace"),
		Pruned:  s.prunedNamespace(step.Old),
	}
	if !s.previewed {
		effect.Cause = s.deletionLocation(deleted.Old)
		if deleted.New != nil {
			effect.Cause = s.cause([]plan.Input{deleted.Old.Name}, []plan.Input{deleted.New.Name})
		}
	}
	if !certain {
		effect.Assumes = "the Namespace's provider and the release's mean one cluster"
	}
	successor := s.namespaceSuccessor(deleted)
	switch {
	case deleted.Old.Protect && (deleted.New == nil || deleted.New.Protect):
		effect.Outcome, effect.Detail = release.Fails, "The Namespace has `protect` set, so Pulumi refuses to delete it."
	case step.Op == plan.Replace && step.DeleteFirst && deleted.DeleteFirst && successor == deleted:
		effect.Outcome, effect.Harmless = release.Reinstalled, true
		effect.Detail = "The release is tied to its Namespace, which Pulumi deletes and creates again. " +
			"It is uninstalled, with its volumes, and installed anew."
		effect.Remedy = "Undo what replaces the Namespace."
	case successor == nil && deleted.New != nil && plan.Relate(deleted.Old.Name, deleted.New.Name) == release.Unresolved:
		effect.Assumes = cmp.Or(effect.Assumes, "the Namespace's new name, which cannot be known yet, is another")
	case successor == nil:
	case successor == deleted && deleted.DeleteFirst:
		effect.Detail = "Pulumi deletes the Namespace and creates it again, empty. " + goesWithNamespace
	default:
		s.createdBeforeDeleted(effect, deleted, successor)
	}
	return effect
}

// namespaceSuccessor returns the step that makes a Namespace of the same name, or nil.
func (s *stackDiff) namespaceSuccessor(deleted *plan.Step) *plan.Step {
	if deleted.New != nil && plan.Relate(deleted.Old.Name, deleted.New.Name) == release.Same {
		return deleted
	}
	candidates := s.newNamespaces[deleted.Old.Name.Value]
	i := slices.IndexFunc(candidates, func(step *plan.Step) bool {
		return s.sameCluster(deleted.Old, step.New, false) != release.Different
	})
	if i < 0 {
		return nil
	}
	return candidates[i]
}

// createdBeforeDeleted corrects the effect where the successor is created while the old Namespace is still there.
func (s *stackDiff) createdBeforeDeleted(effect *release.Effect, deleted, successor *plan.Step) {
	if successor.Imports || s.upserts(successor.New) {
		effect.Detail = "A new resource adopts the Namespace, and Pulumi then deletes it as the old resource. " + goesWithNamespace
	} else {
		effect.Outcome, effect.Pruned = release.Fails, nil
		effect.Detail = "A new resource creates the Namespace before the old one deletes it, which fails with \"already exists\". " +
			"With upsert, the default of providers 4.0 to 4.28, the Namespace would be deleted with the release in it."
	}
	if successor == deleted {
		return
	}
	effect.Remedy = aliasRemedy("Namespace")
	effect.Related = s.related(successor, "the new Namespace resource")
	if successor.New.Alias != nil {
		effect.Cause, effect.Fixes = successor.New.Declared, successor.New.Alias(deleted.Old.URN)
	}
}
