package compare

import (
	"fmt"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/release"
)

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
