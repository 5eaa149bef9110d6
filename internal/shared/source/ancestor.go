package source

import (
	"io/fs"
	"iter"
	"sort"
)

const (
	// MaxAncestors bounds the search for a commit that builds, where base does not.
	MaxAncestors = 1000
	// nearAncestors are each tried. Beyond them the distance doubles.
	nearAncestors = 20
)

var errAncestors = Limit("it was broken for longer than the limit of %d commits", MaxAncestors)

// LastWorking returns the ancestor after which something broke, and nil if the
// history ends first. Ancestors, which may be nil, come nearest first.
func LastWorking(ancestors iter.Seq[fs.FS], works func(fs.FS) bool) (fs.FS, error) {
	if ancestors == nil {
		return nil, nil
	}
	// skipped holds the ancestors since the last one that was tried.
	var skipped []fs.FS
	first := func() fs.FS {
		if len(skipped) == 0 || !works(skipped[len(skipped)-1]) {
			return nil
		}
		return skipped[sort.Search(len(skipped)-1, func(i int) bool { return works(skipped[i]) })]
	}
	seen := 0
	for tree := range ancestors {
		if skipped, seen = append(skipped, tree), seen+1; seen > nearAncestors && len(skipped) < seen/2 {
			continue
		}
		if found := first(); found != nil {
			return found, nil
		}
		skipped = nil
	}
	found := first()
	if found == nil && seen >= MaxAncestors {
		return nil, errAncestors
	}
	return found, nil
}
