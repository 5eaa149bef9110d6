package verify

import (
	"cmp"

	"github.com/helmguard/helmguard/release"
)

// withoutCulprits drops each candidate that is a harm's only suspect. Where a
// harm has several, they go to two batches of their own, to be told apart.
func withoutCulprits(batch []*candidate, harms []*release.Finding) [][]*candidate {
	const innocent, culprit = 0, 3
	suspects := suspectsIn(batch)
	group := map[*candidate]int{}
	for _, harm := range harms {
		found := suspects(harm)
		if len(found) == 1 {
			group[found[0]] = culprit
		} else if len(found) > 1 && group[found[0]] == innocent {
			for i, fix := range found {
				group[fix] = cmp.Or(group[fix], 1+i%2)
			}
		}
	}
	if len(group) == 0 {
		return halves(batch)
	}
	groups := make([][]*candidate, culprit+1)
	for _, fix := range batch {
		groups[group[fix]] = append(groups[group[fix]], fix)
	}
	return groups[:culprit]
}

// suspectsIn returns a search for the candidates that may have caused a harm:
// those for the same release in any cluster, or else those that edit its files.
func suspectsIn(batch []*candidate) func(*release.Finding) []*candidate {
	type clue struct {
		file string
		name release.Value
	}
	index := map[clue][]*candidate{}
	add := func(key clue, fix *candidate) {
		if list := index[key]; len(list) == 0 || list[len(list)-1] != fix {
			index[key] = append(list, fix)
		}
	}
	for _, fix := range batch {
		for _, target := range fix.targets {
			add(clue{target.file, target.before.Name}, fix)
		}
		for _, e := range fix.edits {
			add(clue{file: e.Path}, fix)
		}
	}
	return func(harm *release.Finding) []*candidate {
		key := verdictOf(harm)
		for _, key := range []clue{{key.file, key.before.Name}, {file: harm.Location.Path}, {file: key.file}} {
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
