// Package pair recognises the successor of a release among those of head.
package pair

import "strings"

// Pair is an item of base and its successor. One side is the zero T for an
// item that is removed or new.
type Pair[T comparable] struct {
	Before, After T
	// By is the name of the criterion that paired them.
	By string
	// Candidates are the possible successors of a removed item, where no criterion could choose.
	Candidates []T
}

// Criterion is one way to recognise a successor.
type Criterion[T, K comparable] struct {
	Name string
	// Key groups the items that can be partners; false leaves an item out.
	Key func(T) (K, bool)
	// Score rates two items of one group; zero rules the pair out. Partners must
	// be each other's single best match. Without Score, all pairs rate the same.
	Score func(before, after T) float64
}

// maxScored bounds the work for one group. A larger group is a tie: so many
// similar items cannot be told apart by a score.
const maxScored = 250_000

// Undecided returns the sentence that ends the removal of an item with Candidates, and "" for one without.
func Undecided[T any](candidates []T, name func(T) string) string {
	if len(candidates) == 0 {
		return ""
	}
	var names []string
	for _, candidate := range candidates {
		names = append(names, name(candidate))
	}
	return " It may live on as " + strings.Join(names, " or ") + ", but no single successor is certain."
}

// maxCandidates is as many as a message can usefully name.
const maxCandidates = 8

// Match pairs the items of base with those of head, taking the first criterion that
// gives a unique partner, and never guessing on a tie. It returns the items of
// base in order, then the new ones.
func Match[T, K comparable](before, after []T, criteria ...Criterion[T, K]) []Pair[T] {
	pairs := make([]Pair[T], len(before), len(before)+len(after))
	for i, item := range before {
		pairs[i].Before = item
	}
	taken := make(map[T]bool, len(after))
	for _, criterion := range criteria {
		if len(taken) == len(before) || len(taken) == len(after) {
			break
		}
		for _, g := range groupsOf(criterion, pairs, after, taken) {
			g.choose(criterion.Name, criterion.Score, taken)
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
	before []*Pair[T]
	after  []T
}

// groupsOf sorts the items that have no partner yet by a criterion's key.
func groupsOf[T, K comparable](criterion Criterion[T, K], pairs []Pair[T], after []T, taken map[T]bool) map[K]*group[T] {
	var none T
	groups := map[K]*group[T]{}
	for i := range pairs {
		if pairs[i].After != none {
			continue
		}
		if key, ok := criterion.Key(pairs[i].Before); ok {
			if groups[key] == nil {
				groups[key] = &group[T]{}
			}
			groups[key].before = append(groups[key].before, &pairs[i])
		}
	}
	for _, item := range after {
		if taken[item] {
			continue
		}
		if key, ok := criterion.Key(item); ok && groups[key] != nil {
			groups[key].after = append(groups[key].after, item)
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

func (g *group[T]) choose(name string, score func(before, after T) float64, taken map[T]bool) {
	if len(g.before)*len(g.after) > maxScored {
		for _, p := range g.before {
			p.Candidates = g.after[:min(len(g.after), maxCandidates)]
		}
		return
	}
	ofBefore, ofAfter := make([]best, len(g.before)), make([]best, len(g.after))
	for i, p := range g.before {
		for j, item := range g.after {
			rating := 1.0
			if score != nil {
				rating = score(p.Before, item)
			}
			ofBefore[i].offer(rating, j)
			ofAfter[j].offer(rating, i)
		}
	}
	for i, p := range g.before {
		choices := ofBefore[i].holders
		if len(choices) == 1 && len(ofAfter[choices[0]].holders) == 1 && ofAfter[choices[0]].holders[0] == i {
			p.After, p.By, p.Candidates = g.after[choices[0]], name, nil
			taken[p.After] = true
		} else if len(p.Candidates) == 0 {
			for _, j := range choices {
				p.Candidates = append(p.Candidates, g.after[j])
			}
		}
	}
}

// ScoreIf is 1 where a condition holds, and else 0.
func ScoreIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
