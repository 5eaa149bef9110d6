package verify

import (
	"cmp"

	"github.com/helmguard/helmguard/release"
)

// The groups into which a batch that caused regressions is split.
const (
	// unrelated candidates can explain no regression.
	unrelated = iota
	// firstHalf and secondHalf take turns at the candidates that can explain one regression.
	firstHalf
	secondHalf
	// rejected candidates are the only ones that can explain a regression.
	rejected
)

// splitByRegressions returns the batches to try next: every group but the rejected.
// If no candidate can explain any regression, it halves the batch.
func splitByRegressions(batch []*candidate, regressions []*release.Finding) [][]*candidate {
	candidatesFor := indexCandidates(batch)
	group := map[*candidate]int{}
	for _, regression := range regressions {
		found := candidatesFor(regression)
		if len(found) == 1 {
			group[found[0]] = rejected
		} else if len(found) > 1 && group[found[0]] == unrelated {
			for i, fix := range found {
				group[fix] = cmp.Or(group[fix], []int{firstHalf, secondHalf}[i%2])
			}
		}
	}
	if len(group) == 0 {
		return halves(batch)
	}
	groups := make([][]*candidate, rejected+1)
	for _, fix := range batch {
		groups[group[fix]] = append(groups[group[fix]], fix)
	}
	return groups[:rejected]
}

// indexCandidates returns a search for the candidates that can explain a regression:
// those for the same release in any cluster, or else those that edit its files.
func indexCandidates(batch []*candidate) func(*release.Finding) []*candidate {
	type indexKey struct {
		file string
		name release.Value
	}
	index := map[indexKey][]*candidate{}
	add := func(key indexKey, fix *candidate) {
		if list := index[key]; len(list) == 0 || list[len(list)-1] != fix {
			index[key] = append(list, fix)
		}
	}
	for _, fix := range batch {
		for _, target := range fix.targets {
			add(indexKey{target.file, target.before.Name}, fix)
		}
		for _, e := range fix.edits {
			add(indexKey{file: e.Path}, fix)
		}
	}
	return func(regression *release.Finding) []*candidate {
		key := keyOf(regression)
		for _, key := range []indexKey{{key.file, key.before.Name}, {file: regression.Location.Path}, {file: key.file}} {
			if found := index[key]; len(found) > 0 {
				return found
			}
		}
		return nil
	}
}

func halves(batch []*candidate) [][]*candidate {
	if len(batch) < 2 {
		return nil
	}
	return [][]*candidate{batch[:len(batch)/2], batch[len(batch)/2:]}
}
