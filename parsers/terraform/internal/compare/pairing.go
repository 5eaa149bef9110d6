package compare

import (
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/parsers/terraform/internal/addr"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/release"
)

type releasePair = pair.Pair[*instance]

type pairingKey struct {
	storageKey
	address string
}

const (
	byAddress  = "same address"
	byIdentity = "same Helm identity"
	byName     = "same name, as far as it is known"
)

// pairReleases pairs releases by address after moves, then by identity. Only within
// one block does identity come first: an index that shifts renames nothing. What is left may have changed both.
func pairReleases(before, after []*instance) []releasePair {
	named := func(inst *instance, address string) (pairingKey, bool) {
		return pairingKey{storageKey{diff: inst.diff, namespace: inst.namespace, name: inst.name}, address}, !inst.Name.Text.Unreliable()
	}
	oneCluster := func(before, after *instance) float64 {
		return map[release.Relation]float64{release.Same: 2, release.Unresolved: 1}[before.diff.relateTargets(before.Target, after.Target)]
	}
	type criterion = pair.Criterion[*instance, pairingKey]
	pairs := pair.Match(before, after,
		criterion{Name: byAddress, Key: func(inst *instance) (pairingKey, bool) { return named(inst, inst.headOwner) }},
		criterion{Name: byIdentity, Score: oneCluster, Key: func(inst *instance) (pairingKey, bool) {
			key, ok := named(inst, inst.headAddress.Blocks().String())
			return key, ok && !inst.headAddress.Symbolic() && !inst.Lifecycle.Ignores("name")
		}},
		criterion{Name: byAddress, Key: func(inst *instance) (pairingKey, bool) {
			return pairingKey{storageKey{diff: inst.diff}, inst.headOwner}, true
		}},
		criterion{Name: byIdentity, Score: oneCluster, Key: func(inst *instance) (pairingKey, bool) { return named(inst, "") }},
		criterion{Name: byIdentity, Key: func(inst *instance) (pairingKey, bool) {
			return pairingKey{storageKey: inst.storageKey()}, inst.storageKey().diff == nil
		}},
		criterion{Name: byName, Score: likelyScore, Key: likelyName},
		criterion{Name: byIdentity, Score: acrossRoots, Key: func(inst *instance) (pairingKey, bool) {
			return pairingKey{storageKey: storageKey{namespace: inst.namespace, name: inst.name}}, !inst.Name.Text.Unreliable()
		}},
	)
	return pairRewritten(pairUnknownKeys(pairs))
}

// likelyName groups releases by their name, or by the fallback of an unknown one.
func likelyName(inst *instance) (pairingKey, bool) {
	name := inst.name
	if text := inst.Name.Text; len(text) == 1 && text[0].Symbol != nil && text[0].Symbol.Fallback != "" {
		name = release.Known(text[0].Symbol.Fallback)
	}
	return pairingKey{storageKey: storageKey{diff: inst.diff, name: name}}, !inst.Name.Text.Unreliable() && !inst.headAddress.Symbolic()
}

func likelyScore(before, after *instance) float64 {
	if before.namespace.Compare(after.namespace) == release.Different || before.diff.relateTargets(before.Target, after.Target) == release.Different {
		return 0
	}
	return 1
}

// pairUnknownKeys pairs the instances of a for_each that only one side can
// evaluate. One unknown instance may stand for many known ones.
func pairUnknownKeys(pairs []releasePair) []releasePair {
	type block struct {
		diff    *rootDiff
		address string
	}
	added := map[block]*instance{}
	for _, p := range pairs {
		if p.Before == nil {
			if key := (block{p.After.diff, p.After.headAddress.Blocks().String()}); added[key] == nil || p.After.headAddress.Symbolic() {
				added[key] = p.After
			}
		}
	}
	for i, p := range pairs {
		if p.After != nil || len(added) == 0 {
			continue
		}
		after := added[block{p.Before.diff, p.Before.headAddress.Blocks().String()}]
		if after != nil && mayBeSameInstance(p.Before.headAddress, after.headAddress) && p.Before.Presence != eval.Disabled && after.Presence != eval.Disabled {
			pairs[i].After, pairs[i].By = after, byAddress
		}
	}
	return pairs
}

// mayBeSameInstance reports whether two addresses can name one instance, once their
// unknown keys are known.
func mayBeSameInstance(a, b addr.Address) bool {
	named := func(key string) bool { return key == addr.AnyKey || strings.HasPrefix(key, `["`) }
	return slices.EqualFunc(a, b, func(x, y addr.Segment) bool {
		return x == y || x.Block == y.Block && named(x.Key) && named(y.Key) && (x.Key == addr.AnyKey || y.Key == addr.AnyKey)
	})
}
