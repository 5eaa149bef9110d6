package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// deletes reports whether a step is going to delete the Namespace, the claim or the CRD that it had.
func deletes(step *plan.Step) bool {
	if step.Op != plan.Delete && (step.Op != plan.Replace || step.Unsure) || step.Old.Retain {
		return false
	}
	name, _ := step.Old.Name.Value.Text()
	return step.Old.URN.DataKind() != kube.Namespace || !kube.Undeletable(name)
}

// surelyDeletes is deletes without the replacements that wait on a provider's unknown kubeconfig.
func (s *stackDiff) surelyDeletes(step *plan.Step) bool {
	return deletes(step) && (step.New == nil || !s.replacedForProvider(step) || !s.mayKeepCluster(step))
}

func noun(state *plan.State) string { return release.KindNoun(state.URN.DataKind()) }

func pruned(old *plan.State) []release.Object {
	return []release.Object{{
		Kind: old.URN.DataKind(), Namespace: old.Namespace.Shown().String(), Name: old.Name.Shown().String(), Size: old.Size, Fate: release.Pruned,
	}}
}

// deletion returns the effect of a step that deletes an object. Consequence is a
// sentence about what goes with it. The outcome is Fails if the object stays.
func (s *stackDiff) deletion(deleted *plan.Step, outcome release.Outcome, consequence string) *release.Effect {
	old, now, what := deleted.Old, deleted.New, noun(deleted.Old)
	effect := &release.Effect{
		Outcome: outcome,
		Detail:  "Pulumi deletes the " + what + ". " + consequence,
		Remedy:  "Keep the " + what + ", or set `retainOnDelete: true` on it in an earlier `pulumi up`.",
		Cause:   s.deletionLocation(old),
		Pruned:  pruned(old),
	}
	if now != nil {
		effect.Cause = cmp.Or(s.fixedCause(old, now), s.editCause(deleted.Edit), now.Declared)
		effect.Assumes = cmp.Or(s.replacementAssumes(old, now), deleted.Assumes)
	}
	switch successor := s.successor(deleted); {
	case old.Protect && (now == nil || now.Protect):
		effect.Outcome, effect.Pruned, effect.Assumes = release.Fails, nil, ""
		effect.Detail = "The " + what + " has `protect` set, so Pulumi refuses to delete it."
	case successor == nil:
	case successor == deleted && deleted.DeleteFirst:
		effect.Detail = "Pulumi deletes the " + what + " and creates it again, empty. " + consequence
	default:
		s.createdBeforeDeleted(effect, deleted, successor, consequence)
	}
	return effect
}

// fixedCause returns the line behind an input for which an object is replaced, if there is one.
func (s *stackDiff) fixedCause(old, now *plan.State) release.Location {
	if plan.RelateFixed(old, now) == release.Same {
		return release.Location{}
	}
	return s.cause(old.Fixed(), now.Fixed())
}

// replacementAssumes names what the replacement of an object rests on, or is "".
func (s *stackDiff) replacementAssumes(old, now *plan.State) string {
	if plan.RelateFixed(old, now) != release.Unresolved {
		var assumes string
		for i, in := range now.Fixed() {
			assumes = cmp.Or(assumes, assumption(old.Fixed()[i], in))
		}
		return assumes
	}
	if plan.Relate(old.Name, now.Name) == release.Unresolved {
		return "the " + noun(old) + "'s new name, which cannot be known yet, is another"
	}
	return "the " + noun(old) + "'s new value, which cannot be known yet, is another"
}

// objectKey identifies a Namespace, a claim or a CRD in its cluster.
type objectKey struct {
	kind            string
	namespace, name release.Value
}

func keyOf(state *plan.State) objectKey {
	return objectKey{state.URN.DataKind(), state.Namespace.Value, state.Name.Value}
}

// successor returns the step that makes the same object in the same cluster, or nil.
func (s *stackDiff) successor(deleted *plan.Step) *plan.Step {
	if now := deleted.New; now != nil && keyOf(now) == keyOf(deleted.Old) {
		if now.Name.Generated || s.replacedForProvider(deleted) && !s.sameServer(deleted) {
			return nil
		}
		return deleted
	}
	candidates := s.newObjects[keyOf(deleted.Old)]
	i := slices.IndexFunc(candidates, func(step *plan.Step) bool {
		return !step.New.Name.Generated && s.sameCluster(deleted.Old, step.New, false) != release.Different
	})
	if i < 0 {
		return nil
	}
	return candidates[i]
}

// createdBeforeDeleted corrects the effect where the successor is created while the old object is still there.
func (s *stackDiff) createdBeforeDeleted(effect *release.Effect, deleted, successor *plan.Step, consequence string) {
	what := noun(deleted.Old)
	if successor.Imports || s.upserts(successor.New) {
		effect.Detail = fmt.Sprintf("A new resource adopts the %s, and Pulumi then deletes it as the old resource. %s", what, consequence)
	} else {
		effect.Outcome, effect.Pruned = release.Fails, nil
		effect.Detail = fmt.Sprintf("A new resource creates the %s before the old one deletes it, which fails with \"already exists\". "+
			"With upsert, the default of providers 4.0 to 4.28, the %[1]s would be deleted with all that it holds.", what)
	}
	if successor != deleted {
		s.offerAlias(effect, deleted, successor)
	}
}

// offerAlias advises to make one resource of a deleted one and its successor.
func (s *stackDiff) offerAlias(effect *release.Effect, deleted, successor *plan.Step) {
	what := noun(deleted.Old)
	effect.Remedy = aliasRemedy(what)
	effect.Related = s.related(successor, "the new "+what+" resource")
	if successor.New.Alias != nil {
		effect.Cause, effect.Fixes = successor.New.Declared, successor.New.Alias(deleted.Old.URN)
	}
}
