package pair

import (
	"cmp"
	"maps"
	"slices"
)

// Keys returns, sorted, the keys that either of two maps has.
func Keys[K cmp.Ordered, V any](a, b map[K]V) []K {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}
