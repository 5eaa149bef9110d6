package compare

import (
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/parsers/terraform/internal/addr"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/release"
)

type matched = pair.Pair[*item]

type pairingKey struct {
	place
	address string
}

const (
	byAddress  = "same address"
	byIdentity = "same Helm identity"
	byName     = "same name, as far as it is known"
)

// match pairs releases by address after moves, then by identity. Only within
// one block does identity come first: an index that shifts renames nothing.
func match(before, after []*item) []matched {
	named := func(it *item, address string) (pairingKey, bool) {
		return pairingKey{place{step: it.step, namespace: it.namespace, name: it.name}, address}, !it.Name.Text.Unreliable()
	}
	oneCluster := func(before, after *item) float64 {
		return map[release.Relation]float64{release.Same: 2, release.Unresolved: 1}[before.step.relateTargets(before.Target, after.Target)]
	}
	type step = pair.Criterion[*item, pairingKey]
	pairs := pair.Match(before, after,
		step{Name: byAddress, Key: func(it *item) (pairingKey, bool) { return named(it, it.owner) }},
		step{Name: byIdentity, Score: oneCluster, Key: func(it *item) (pairingKey, bool) {
			key, ok := named(it, it.now.Blocks().String())
			return key, ok && !it.now.Symbolic() && !it.Lifecycle.Ignores("name")
		}},
		step{Name: byAddress, Key: func(it *item) (pairingKey, bool) { return pairingKey{place{step: it.step}, it.owner}, true }},
		step{Name: byIdentity, Score: oneCluster, Key: func(it *item) (pairingKey, bool) { return named(it, "") }},
		step{Name: byIdentity, Key: func(it *item) (pairingKey, bool) { return pairingKey{place: it.place()}, it.place().step == nil }},
		step{Name: byName, Score: mayBeSame, Key: likelyName},
	)
	return matchUnknownKeys(pairs)
}

// likelyName groups releases by their name, or by the fallback of an unknown one.
func likelyName(it *item) (pairingKey, bool) {
	name := it.name
	if text := it.Name.Text; len(text) == 1 && text[0].Symbol != nil && text[0].Symbol.Fallback != "" {
		name = release.Known(text[0].Symbol.Fallback)
	}
	return pairingKey{place: place{step: it.step, name: name}}, !it.Name.Text.Unreliable() && !it.now.Symbolic()
}

func mayBeSame(before, after *item) float64 {
	if before.namespace.Compare(after.namespace) == release.Different || before.step.relateTargets(before.Target, after.Target) == release.Different {
		return 0
	}
	return 1
}

// matchUnknownKeys pairs the instances of a for_each that only one side can
// evaluate. One unknown instance may stand for many known ones.
func matchUnknownKeys(pairs []matched) []matched {
	type block struct {
		step    *Step
		address string
	}
	arrivals := map[block]*item{}
	for _, p := range pairs {
		if p.Before == nil {
			if key := (block{p.After.step, p.After.now.Blocks().String()}); arrivals[key] == nil || p.After.now.Symbolic() {
				arrivals[key] = p.After
			}
		}
	}
	for i, p := range pairs {
		if p.After != nil || len(arrivals) == 0 {
			continue
		}
		after := arrivals[block{p.Before.step, p.Before.now.Blocks().String()}]
		if after != nil && mayBeOne(p.Before.now, after.now) && p.Before.Presence != eval.Disabled && after.Presence != eval.Disabled {
			pairs[i].After, pairs[i].By = after, byAddress
		}
	}
	return pairs
}

// mayBeOne reports whether two addresses can name one instance, once their
// unknown keys are known.
func mayBeOne(a, b addr.Address) bool {
	named := func(key string) bool { return key == addr.AnyKey || strings.HasPrefix(key, `["`) }
	return slices.EqualFunc(a, b, func(x, y addr.Step) bool {
		return x == y || x.Block == y.Block && named(x.Key) && named(y.Key) && (x.Key == addr.AnyKey || y.Key == addr.AnyKey)
	})
}

// collisions maps each newcomer to the release that already has its place.
// Unchanged yields the roots that no step covers.
func collisions(pairs []matched, unchanged func() []*deploy.Snapshot) map[*item]*item {
	shared := slices.ContainsFunc(pairs, func(p matched) bool {
		return p.After != nil && p.After.place().step == nil && (p.Before == nil || p.Before.place() != p.After.place())
	})
	all := make([]matched, 0, len(pairs))
	if shared {
		for _, snapshot := range unchanged() {
			step := &Step{Base: snapshot, Head: snapshot}
			for _, r := range snapshot.Releases {
				it := step.newItem(r, false)
				all = append(all, matched{Before: it, After: it})
			}
		}
	}
	for _, p := range pairs {
		// A respelled cluster leaves every release where it was.
		if p.Before != nil && p.After != nil && p.Before.namespace == p.After.namespace && p.Before.name == p.After.name &&
			p.Before.Presence == p.After.Presence && p.Before.step.relateTargets(p.Before.Target, p.After.Target) != release.Different {
			p.Before = p.After
		}
		all = append(all, p)
	}
	return pair.Collisions(all, nil, func(it *item) (place, bool) {
		return it.place(), it.Presence == eval.Present && !it.Name.Text.Unreliable() && !it.Namespace.Text.Unreliable()
	})
}
