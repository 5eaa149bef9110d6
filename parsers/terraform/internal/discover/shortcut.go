package discover

import (
	"maps"
	"slices"
)

// Untouched reports whether it is certain, without parsing anything, that no
// release differs between two trees.
func Untouched(base, head Side) bool {
	if len(base.Configured)+len(head.Configured) > 0 {
		return false
	}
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
		readsMore := f != nil && (f.readsOutside || f.unread && head.installation(dir) != nil)
		if readsMore || base.folderDigest(dir) != head.folderDigest(dir) {
			return false
		}
	}
	return true
}
