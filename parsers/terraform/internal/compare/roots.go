package compare

import (
	"fmt"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/layout"
	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/release"
)

// pairRoots pairs the roots of two commits: units by their state, then all by name, then by a unique equal backend or
// file of backend settings, then by the releases that they hold, and last by their files.
func pairRoots(base, head []*deploy.Snapshot, delta *source.Delta) []*rootDiff {
	type criterion = pair.Criterion[*deploy.Snapshot, string]
	var diffs []*rootDiff
	const guessed = "its content"
	sameBackend := func(side *deploy.Snapshot) (string, bool) {
		if side.Root.IsUnit() && side.StateAddress.Set {
			return side.State, true
		}
		if side.RootModule().Backend == nil {
			return "", true
		}
		return side.State, true
	}
	// Environments keep their files' names when their folder moves.
	environment := func(side *deploy.Snapshot) string {
		return side.State + strings.TrimPrefix(side.Root.Name(), side.Root.Dir)
	}
	sameEnvironment := func(side *deploy.Snapshot) (string, bool) {
		return environment(side), side.RootModule().Backend != nil && !side.StateNamed && !side.Root.IsUnit()
	}
	sharedSettings := func(base, head *deploy.Snapshot) float64 {
		return pair.Similarity(base.BackendFiles(), head.BackendFiles())
	}
	for _, p := range pair.Match(base, head,
		criterion{Key: func(side *deploy.Snapshot) (string, bool) {
			return side.State, side.Root.IsUnit() && side.StateAddress.Set
		}},
		criterion{Key: func(side *deploy.Snapshot) (string, bool) { return side.Root.Name(), true }},
		criterion{Key: func(side *deploy.Snapshot) (string, bool) { return environment(side), side.StateNamed }},
		criterion{Name: guessed, Score: sharedIdentities, Key: firstIdentity},
		criterion{Name: guessed, Score: sharedLines, Key: moduleOfUnit},
		criterion{Score: sharedSettings, Key: sameEnvironment},
		criterion{Name: guessed, Score: sharedReleases, Key: func(side *deploy.Snapshot) (string, bool) { return side.Root.Dir, true }},
		criterion{Name: guessed, Score: sharedReleases, Key: sameBackend},
		criterion{Name: guessed, Score: sharedFiles, Key: sameEnvironment},
	) {
		d := &rootDiff{Base: p.Before, Head: p.After, Delta: delta}
		switch {
		case d.Base == nil:
			d.Base = deploy.Empty(d.Head.Root)
		case d.Head == nil:
			d.Head = deploy.Empty(d.Base.Root)
		case d.compareStates():
		case p.By == guessed:
			d.Assumes = fmt.Sprintf("%s has the state of %s", d.Head.Root.Name(), d.Base.Root.Name())
		}
		diffs = append(diffs, d)
	}
	return diffs
}

// sharedReleases rates two roots by the releases that have one address and
// name in both. Releases on clusters that differ rule the pair out.
func sharedReleases(base, head *deploy.Snapshot) float64 {
	diff := &rootDiff{Base: base, Head: head}
	inHead, score := byOwner(head), 0.0
	for _, before := range base.Releases {
		after := inHead[diff.moved(before.Address).String()]
		if after == nil {
			continue
		}
		if diff.relateTargets(before.Target, after.Target) == release.Different {
			return 0
		}
		if diff.relate(before.Name, after.Name) == release.Same {
			score++
			if diff.relate(before.Namespace, after.Namespace) == release.Same {
				score++
			}
		}
	}
	return score
}

// minSharedFiles is how many of its files a root must keep as they are, to be the same in another folder.
const minSharedFiles = 0.5

// sharedFiles rates two roots by the files that are equal in both. Files of backend settings would
// have paired them already, so those that both have name other states.
func sharedFiles(base, head *deploy.Snapshot) float64 {
	score := pair.Similarity(base.ConfigFiles(), head.ConfigFiles())
	if score < minSharedFiles || len(base.BackendFiles()) > 0 && len(head.BackendFiles()) > 0 || inOtherStages(base, head) {
		return 0
	}
	return score
}

func inOtherStages(a, b *deploy.Snapshot) bool {
	return layout.OtherStages(layout.Words(a.Root.Name()), layout.Words(b.Root.Name()))
}
