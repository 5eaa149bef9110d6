package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/internal/shared/source"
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

// Steps pairs the roots of two commits: by name, then by a unique equal
// backend, then by the releases that they hold.
func Steps(base, head []*deploy.Snapshot, delta *source.Delta) []*Step {
	type step = pair.Criterion[*deploy.Snapshot, string]
	var steps []*Step
	const guessed = "its releases"
	for _, p := range pair.Match(base, head,
		step{Key: func(s *deploy.Snapshot) (string, bool) { return s.Root.Name(), true }},
		step{Key: func(s *deploy.Snapshot) (string, bool) {
			return s.State + strings.TrimPrefix(s.Root.Name(), s.Root.Dir), s.StateNamed
		}},
		step{Name: guessed, Score: sharedReleases, Key: func(s *deploy.Snapshot) (string, bool) { return s.Root.Dir, true }},
		step{Name: guessed, Score: sharedReleases, Key: func(s *deploy.Snapshot) (string, bool) {
			if s.Top().Backend == nil {
				return "", true
			}
			return s.State, true
		}},
	) {
		s := &Step{Base: p.Before, Head: p.After, Delta: delta}
		switch {
		case s.Base == nil:
			s.Base = deploy.Empty(s.Head.Root)
		case s.Head == nil:
			s.Head = deploy.Empty(s.Base.Root)
		case p.By == guessed:
			s.Assumes = fmt.Sprintf("%s has the state of %s", s.Head.Root.Name(), s.Base.Root.Name())
		}
		steps = append(steps, s)
	}
	return steps
}

// sharedReleases rates two roots by the releases that have one address and
// name in both. Releases on clusters that differ rule the pair out.
func sharedReleases(base, head *deploy.Snapshot) float64 {
	step := &Step{Base: base, Head: head, renamed: map[string]string{}}
	byOwner := map[string]*deploy.Release{}
	for _, r := range head.Releases {
		byOwner[r.Owner] = r
	}
	score := 0.0
	for _, before := range base.Releases {
		after := byOwner[step.moved(before.Address).String()]
		if after == nil {
			continue
		}
		if step.relateTargets(before.Target, after.Target) == release.Different {
			return 0
		}
		if step.relate(before.Name, after.Name) == release.Same {
			score++
			if step.relate(before.Namespace, after.Namespace) == release.Same {
				score++
			}
		}
	}
	return score
}
