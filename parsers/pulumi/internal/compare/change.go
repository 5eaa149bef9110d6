package compare

import (
	"cmp"

	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// changes returns one change for each release that is added, removed or at risk.
func (s *stackDiff) changes() []release.Change {
	pairs := s.pairs()
	holders := pair.Collisions(pairs, s.remaining(), s.helmKey)
	losses := s.lossesBeside()
	var changes []release.Change
	for _, p := range pairs {
		var change release.Change
		switch {
		case p.After == nil:
			s.removed(&change, p.Before.State)
		case p.Before == nil:
			change.BadImport = badImport(p.After.step)
		case p.Before.step == p.After.step:
			s.compareKept(&change, p.After.step)
		default:
			s.compareSuccessor(&change, p.Before.State, p.After.step)
		}
		if holder := holders[p.After]; holder != nil {
			s.collide(&change, p.After, holder)
		}
		if p.Before != nil {
			s.addLosses(&change, p.Before.State, losses[p.Before.State])
		}
		if stays(&change, p) {
			s.staying = append(s.staying, p)
		}
		if len(change.Effects()) > 0 || p.Before == nil {
			s.describe(&change, p)
			changes = append(changes, change)
		}
	}
	return changes
}

// describe adds the two releases to a change's facts.
func (s *stackDiff) describe(change *release.Change, p pair.Pair[*releaseState]) {
	change.PairedBy = p.By
	if p.Before != nil {
		change.Before = s.Model(p.Before.State, true)
	}
	if p.After != nil {
		change.After = s.Model(p.After.State, false)
		change.After.Custody.Adopts = p.After.step.Imports
		change.After.Custody.TakesObjects = p.After.Helm != nil && p.After.Helm.TakeOwnership
		change.Causes = s.causes(change, p)
	} else if change.After != nil {
		// Plain objects take the release's place, and only their owner is known.
		successor := *change.Before
		successor.Owner = change.After.Owner
		change.After = &successor
	}
	if change.Before != nil && change.After != nil {
		differs, _ := release.Diff(change.Before, change.After)
		change.Differs |= differs & (release.Chart | release.Owner)
		for _, fact := range change.Effects() {
			fact.Assumes = cmp.Or(fact.Assumes, s.Assumes)
		}
	}
}

// compareKept states the facts of a release that keeps its URN, or has an alias for the old one.
func (s *stackDiff) compareKept(change *release.Change, step *plan.Step) {
	compareNames(change, step.Old, step.New)
	renamed := change.Differs != 0
	forProvider := s.replacedForProvider(step)
	if forProvider {
		s.compareReplacedProvider(change, step)
	} else {
		s.compareProviders(change, step)
	}
	if change.Unresolved.Has(release.Name | release.Namespace) {
		addDoubt(change, change.Unresolved, unknownInput, usePlainValue)
		if !s.previewed {
			change.Doubt.Remedy = "Pass a preview with `--pulumi-preview`, which knows the stack's outputs and secrets, or use a plain value."
		}
	}
	switch {
	case renamed && step.Op != plan.Replace:
		change.Move = s.updated(step, change.Differs)
	case renamed || forProvider && change.Differs.Has(release.Cluster):
		change.Move = s.moved(step, change.Differs, forProvider)
	case change.Unresolved.Has(release.Name|release.Namespace) || forProvider:
	default:
		change.NamespaceLoss = s.namespaceLoss(step)
		if step.Op == plan.Replace && change.NamespaceLoss == nil {
			change.Replacement = s.replacedInPlace(step)
		}
	}
	if renamed {
		change.Move.Assumes = cmp.Or(assumption(step.Old.Namespace, step.New.Namespace), assumption(step.Old.Name, step.New.Name))
	}
}

func compareNames(change *release.Change, old, now *plan.State) {
	// The provider always keeps Helm's records in the release's namespace.
	relations := map[release.Field]release.Relation{release.Namespace | release.StorageNamespace: plan.Relate(old.Namespace, now.Namespace)}
	// A name that is not given stays, or is generated anew for a replacement that has another reason.
	if now.Name.Set && !now.Name.Generated {
		relations[release.Name] = plan.Relate(old.Name, now.Name)
	}
	for field, relation := range relations {
		switch relation {
		case release.Different:
			change.Differs |= field
		case release.Unresolved:
			change.Unresolved |= field
		case release.Same:
		}
	}
}

func assumption(old, now plan.Input) string {
	if old.Value == now.Value {
		return ""
	}
	return cmp.Or(now.Assumes, old.Assumes)
}

// addDoubt marks fields as unresolved. The remedy names what would resolve them.
func addDoubt(change *release.Change, fields release.Field, detail, remedy string) {
	change.Unresolved |= fields
	change.Doubt = &release.Effect{Outcome: release.UnknownOutcome, Detail: detail, Remedy: remedy}
}

const (
	unknownInput  = "If the value turns out to be another, the release does not survive as it is."
	usePlainValue = "Use a plain value or a configuration value, not another resource's output."
)

// refused is the effect of a step that makes `pulumi up` fail.
func refused(detail, remedy string) *release.Effect {
	return &release.Effect{Outcome: release.Fails, Detail: detail, Remedy: remedy}
}
