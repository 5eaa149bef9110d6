// Package pair recognises the successor of a release among those of head.
package pair

// Pair is an item of base and its successor. One side is the zero T for an
// item that is removed or new.
type Pair[T comparable] struct {
	Before, After T
	// By is the name of the step that paired them.
	By string
	// Candidates are the successors among which a removed item's steps could not choose.
	Candidates []T
}

// Step is one way to recognise a successor.
type Step[T, K comparable] struct {
	Name string
	// Key groups the items that can be partners; false leaves an item out.
	Key func(T) (K, bool)
	// Score rates two items of one group; zero rules the pair out. Partners must
	// be each other's single best match. Without Score, all pairs rate the same.
	Score func(before, after T) float64
}

// maxScored bounds the work for one group. A larger group is a tie: so many
// look-alikes cannot be told apart by likeness.
const maxScored = 250_000

// maxCandidates is as many as a message can usefully name.
const maxCandidates = 8

// Match pairs the items of base with those of head, taking the first step that
// gives a unique partner, and never guessing on a tie. It returns the items of
// base in order, then the new ones.
func Match[T, K comparable](before, after []T, steps ...Step[T, K]) []Pair[T] {
	pairs := make([]Pair[T], len(before), len(before)+len(after))
	for i, item := range before {
		pairs[i].Before = item
	}
	taken := make(map[T]bool, len(after))
	for _, step := range steps {
		if len(taken) == len(before) || len(taken) == len(after) {
			break
		}
		for _, g := range groupsOf(step, pairs, after, taken) {
			g.settle(step.Name, step.Score, taken)
		}
	}
	for _, item := range after {
		if !taken[item] {
			pairs = append(pairs, Pair[T]{After: item})
		}
	}
	return pairs
}

type group[T comparable] struct {
	open []*Pair[T]
	free []T
}

// groupsOf sorts the items that have no partner yet by a step's key.
func groupsOf[T, K comparable](step Step[T, K], pairs []Pair[T], after []T, taken map[T]bool) map[K]*group[T] {
	var none T
	groups := map[K]*group[T]{}
	for i := range pairs {
		if pairs[i].After != none {
			continue
		}
		if key, ok := step.Key(pairs[i].Before); ok {
			if groups[key] == nil {
				groups[key] = &group[T]{}
			}
			groups[key].open = append(groups[key].open, &pairs[i])
		}
	}
	for _, item := range after {
		if taken[item] {
			continue
		}
		if key, ok := step.Key(item); ok && groups[key] != nil {
			groups[key].free = append(groups[key].free, item)
		}
	}
	return groups
}

// best tracks the top score of one item and who reaches it.
type best struct {
	score   float64
	holders []int
}

func (b *best) offer(score float64, holder int) {
	switch {
	case score > b.score:
		*b = best{score: score, holders: []int{holder}}
	case score == b.score && score > 0 && len(b.holders) < maxCandidates:
		b.holders = append(b.holders, holder)
	}
}

func (g *group[T]) settle(name string, score func(before, after T) float64, taken map[T]bool) {
	if len(g.open)*len(g.free) > maxScored {
		for _, p := range g.open {
			p.Candidates = g.free[:min(len(g.free), maxCandidates)]
		}
		return
	}
	ofOpen, ofFree := make([]best, len(g.open)), make([]best, len(g.free))
	for i, p := range g.open {
		for j, item := range g.free {
			rating := 1.0
			if score != nil {
				rating = score(p.Before, item)
			}
			ofOpen[i].offer(rating, j)
			ofFree[j].offer(rating, i)
		}
	}
	for i, p := range g.open {
		choices := ofOpen[i].holders
		if len(choices) == 1 && len(ofFree[choices[0]].holders) == 1 && ofFree[choices[0]].holders[0] == i {
			p.After, p.By, p.Candidates = g.free[choices[0]], name, nil
			taken[p.After] = true
		} else if len(p.Candidates) == 0 {
			for _, j := range choices {
				p.Candidates = append(p.Candidates, g.free[j])
			}
		}
	}
}
