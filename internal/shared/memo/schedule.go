package memo

// A parser forgets what its last comparisons have not used: after many of them,
// or after a few once the heap is large.
const (
	manyComparisons = 128
	fewComparisons  = 4
	largeHeap       = 200 << 20
)

// Schedule tells when to age the maps of a parser. The zero Schedule is ready.
type Schedule struct{ comparisons int }

// Due counts a comparison, and reports whether it is time.
func (s *Schedule) Due() bool {
	if s.comparisons++; s.comparisons < manyComparisons && (s.comparisons < fewComparisons || HeapInUse() <= largeHeap) {
		return false
	}
	s.comparisons = 0
	return true
}
