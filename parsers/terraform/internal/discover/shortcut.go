package discover

import (
	"maps"
	"slices"
)

// Untouched reports whether it is certain, without parsing anything, that no
// release differs between two trees.
func Untouched(base, head *Tree) bool {
	mayHold := head.mayHoldRelease()
	if !maps.Equal(mayHold, base.mayHoldRelease()) || len(mayHold) > 0 && !maps.Equal(base.varFiles, head.varFiles) {
		return false
	}
	if base.view == head.view {
		return true
	}
	read := reachable(slices.Collect(maps.Keys(mayHold)), func(dir string) []string {
		if f := head.folders[dir]; f != nil {
			return f.callees
		}
		return nil
	})
	for dir := range read {
		f := head.folders[dir]
		if base.folderDigest(dir) != head.folderDigest(dir) || f != nil && (f.readsOutside || f.unread && head.installation(dir) != nil) {
			return false
		}
	}
	return true
}
