package compare

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/plan"
	"github.com/helmguard/helmguard/release"
)

// lossesBeside returns, for the old state of each release, the steps that delete its claims and CRDs.
func (s *stackDiff) lossesBeside() map[*plan.State][]*plan.Step {
	losses := map[*plan.State][]*plan.Step{}
	for _, step := range s.claimsAndCRDs {
		if s.surelyDeletes(step) {
			for _, user := range s.users(step.Old) {
				losses[user] = append(losses[user], step)
			}
		}
	}
	return losses
}

// users returns the old releases that name or refer to an object, or else the only one beside it.
func (s *stackDiff) users(object *plan.State) []*plan.State {
	var beside, users []*plan.State
	for _, step := range s.releases {
		old := step.Old
		if old == nil || object.Namespace.Set && object.Namespace.Value != old.Namespace.Value || s.sameCluster(old, object, true) == release.Different {
			continue
		}
		beside = append(beside, old)
		if slices.Contains(old.Needs, object.URN) || s.namesClaim(old, object) {
			users = append(users, old)
		}
	}
	if users == nil && len(beside) == 1 && s.Hidden == 0 && !object.URN.InChart() {
		return beside
	}
	return users
}

// claimKey matches the keys under which charts take a claim's name, such as existingClaim and claimName.
var claimKey = regexp.MustCompile(`(?i)claim|pvc`)

func (s *stackDiff) namesClaim(old, object *plan.State) bool {
	names, ok := s.namedClaims[old]
	if !ok {
		for _, layer := range old.Helm.Install.Values {
			manifest.Parse(layer.YAML).First().Walk(func(key string, scalar yamlnode.Node) {
				if claimKey.MatchString(key) {
					names = append(names, scalar.Value)
				}
			})
		}
		s.namedClaims[old] = names
	}
	return object.URN.DataKind() == kube.Claim && slices.ContainsFunc(names, object.Name.Is)
}

// addLosses states that claims or CRDs are deleted beside a release: as part of the
// fact by which it goes, or as a fact of their own while it keeps running.
func (s *stackDiff) addLosses(change *release.Change, old *plan.State, losses []*plan.Step) {
	var effects []*release.Effect
	for _, deleted := range losses {
		effects = append(effects, s.dataLoss(old, deleted))
	}
	gone := cmp.Or(change.Removal, change.Handover, change.NamespaceLoss, change.ClusterLoss)
	if change.Move != nil && !change.Move.Harmless {
		gone = change.Move
	}
	if gone != nil && gone.Outcome != release.Fails {
		gone.Pruned = append(gone.Pruned, prunedBy(effects, gone.Assumes)...)
	}
	if effects == nil || gone != nil && gone.Outcome != release.Orphaned {
		return
	}
	certain := slices.IndexFunc(effects, func(effect *release.Effect) bool { return effect.Pruned != nil && effect.Assumes == "" })
	if change.DataLoss = effects[max(0, certain)]; change.DataLoss.Pruned != nil {
		change.DataLoss.Pruned = prunedBy(effects, change.DataLoss.Assumes)
	}
}

// prunedBy returns what effects delete, as far as that rests on no other assumption than this one.
func prunedBy(effects []*release.Effect, assumes string) []release.Object {
	var objects []release.Object
	for _, effect := range effects {
		if effect.Assumes == "" || effect.Assumes == assumes {
			objects = append(objects, effect.Pruned...)
		}
	}
	return objects
}

func (s *stackDiff) dataLoss(old *plan.State, deleted *plan.Step) *release.Effect {
	consequence := "Its data goes with it, unless the volume's reclaim policy is `Retain`."
	if deleted.Old.URN.DataKind() == kube.CRD {
		consequence = "All objects of its kind go with it."
	}
	effect := s.deletion(deleted, release.DataDeleted, consequence)
	if renamed := s.underNewLogicalName(deleted); renamed != nil {
		s.offerAlias(effect, deleted, renamed)
	}
	if s.sameCluster(old, deleted.Old, true) != release.Same {
		effect.Assumes = cmp.Or(effect.Assumes, "the "+noun(deleted.Old)+"'s provider and the release's mean one cluster")
	}
	return effect
}

// underNewLogicalName returns the one new claim that differs from a deleted one only in its generated name, or nil.
func (s *stackDiff) underNewLogicalName(deleted *plan.Step) *plan.Step {
	old := deleted.Old
	if deleted.Op != plan.Delete || !old.Name.Generated {
		return nil
	}
	alike := func(op plan.Op) []*plan.Step {
		return slices.DeleteFunc(slices.Clone(s.claimsAndCRDs), func(step *plan.Step) bool {
			if step.Op != op || !step.Subject().Name.Generated {
				return true
			}
			other := *step.Subject()
			other.Name = old.Name
			return keyOf(&other) != keyOf(old) || plan.RelateFixed(old, &other) != release.Same
		})
	}
	if created := alike(plan.Create); len(created) == 1 && len(alike(plan.Delete)) == 1 {
		return created[0]
	}
	return nil
}
