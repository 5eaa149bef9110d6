package compare

import (
	"cmp"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// deletes reports whether a step is going to delete the Namespace that it had.
func deletes(step *plan.Step) bool {
	if name, _ := step.Old.Name.Value.Text(); kube.Undeletable(name) {
		return false
	}
	return (step.Op == plan.Delete || step.Op == plan.Replace && !step.Unsure) && !step.Old.Retain
}

// doomedNamespace returns the step that deletes a release's Namespace, or nil.
// It is certain unless the two have providers that cannot be compared.
func (s *Stack) doomedNamespace(old *plan.State) (doomed *plan.Step, certain bool) {
	managed := false
	for _, step := range s.oldNamespaces[old.Namespace.Value] {
		switch s.sameCluster(old, step.Old, true) {
		case release.Same:
			if managed = true; deletes(step) {
				return step, true
			}
		case release.Unresolved:
			if deletes(step) {
				doomed = step
			}
		case release.Different:
		}
	}
	if managed {
		return nil, false
	}
	return doomed, false
}

// prunedWith returns a release's old Namespace if that is deleted too.
func (s *Stack) prunedWith(old *plan.State) []release.Object {
	if step, certain := s.doomedNamespace(old); !certain || step.Old.Protect {
		return nil
	}
	return []release.Object{{Kind: "Namespace", Name: old.Namespace.Shown().String(), Fate: release.Pruned}}
}

const goesWithNamespace = "The release goes with it, volumes and all, while the stack still lists it and `pulumi up` succeeds."

// namespaceLoss is the fate of a release that stays where it is, if its Namespace does not.
func (s *Stack) namespaceLoss(step *plan.Step) *release.Effect {
	doomed, certain := s.doomedNamespace(step.Old)
	if doomed == nil {
		return nil
	}
	effect := &release.Effect{
		Outcome: release.Missing,
		Detail:  "Pulumi deletes the Namespace. " + goesWithNamespace,
		Remedy: "Keep the Namespace, or set `retainOnDelete: true` on it in an earlier `pulumi up`. " +
			"A release follows its Namespace only if `namespace` is that resource's output; `dependsOn` is not enough.",
		Related: s.related(doomed, "the Namespace"),
		Pruned:  s.prunedWith(step.Old),
	}
	if !s.Previewed {
		effect.Cause = s.gone(doomed.Old)
		if doomed.New != nil {
			effect.Cause = s.cause([]plan.Input{doomed.Old.Name}, []plan.Input{doomed.New.Name})
		}
	}
	if !certain {
		effect.Assumes = "the Namespace's provider and the release's mean one cluster"
	}
	heir := s.heir(doomed)
	switch {
	case doomed.Old.Protect && (doomed.New == nil || doomed.New.Protect):
		effect.Outcome, effect.Detail = release.Fails, "The Namespace has `protect` set, so Pulumi refuses to delete it."
	case step.Op == plan.Replace && step.DeleteFirst && doomed.DeleteFirst && heir == doomed:
		effect.Outcome, effect.Harmless = release.Reinstalled, true
		effect.Detail = "The release is tied to its Namespace, which Pulumi deletes and creates again. " +
			"It is uninstalled, with its volumes, and installed anew."
		effect.Remedy = "Undo what replaces the Namespace."
	case heir == nil && doomed.New != nil && plan.Relate(doomed.Old.Name, doomed.New.Name) == release.Unresolved:
		effect.Assumes = cmp.Or(effect.Assumes, "the Namespace's new name, which cannot be known yet, is another")
	case heir == nil:
	case heir == doomed && doomed.DeleteFirst:
		effect.Detail = "Pulumi deletes the Namespace and creates it again, empty. " + goesWithNamespace
	default:
		s.inherit(effect, doomed, heir)
	}
	return effect
}

// heir returns the step that makes a Namespace of the same name, or nil.
func (s *Stack) heir(doomed *plan.Step) *plan.Step {
	if doomed.New != nil && plan.Relate(doomed.Old.Name, doomed.New.Name) == release.Same {
		return doomed
	}
	candidates := s.newNamespaces[doomed.Old.Name.Value]
	i := slices.IndexFunc(candidates, func(step *plan.Step) bool {
		return s.sameCluster(doomed.Old, step.New, false) != release.Different
	})
	if i < 0 {
		return nil
	}
	return candidates[i]
}

// inherit is what happens when a Namespace is made before its namesake is deleted.
func (s *Stack) inherit(effect *release.Effect, doomed, heir *plan.Step) {
	if heir.Imports || s.upserts(heir.New) {
		effect.Detail = "A new resource adopts the Namespace, and Pulumi then deletes it as the old resource. " + goesWithNamespace
	} else {
		effect.Outcome, effect.Pruned = release.Fails, nil
		effect.Detail = "A new resource creates the Namespace before the old one deletes it, which fails with \"already exists\". " +
			"With upsert, the default of providers 4.0 to 4.28, the Namespace would be deleted with the release in it."
	}
	if heir == doomed {
		return
	}
	effect.Remedy = aliasRemedy("Namespace")
	effect.Related = s.related(heir, "the new Namespace resource")
	if heir.New.Alias != nil {
		effect.Cause, effect.Fixes = heir.New.Declared, heir.New.Alias(doomed.Old.URN)
	}
}
