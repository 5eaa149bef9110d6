package discover

import (
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/source"
)

// Untouched reports whether it is certain, without parsing anything, that no
// release differs between two trees.
func Untouched(base, head Side) bool {
	if len(base.Configured)+len(head.Configured)+len(base.Units)+len(head.Units) > 0 {
		return false
	}
	mayHold := head.mayHoldRelease()
	if !maps.Equal(mayHold, base.mayHoldRelease()) || len(mayHold) > 0 && !maps.Equal(base.varFiles, head.varFiles) {
		return false
	}
	if base.view == head.view {
		return true
	}
	if len(head.mentionHelm()) > 0 && (base.holdsChart(".") || head.holdsChart(".")) {
		return false
	}
	return SameInputs(base, head, slices.Collect(maps.Keys(mayHold))...)
}

// SameInputs reports whether it is certain, without parsing anything, that some
// folders are evaluated from the same files in two trees.
func SameInputs(base, head Side, dirs ...string) bool {
	read := reachable(dirs, func(dir string) []string {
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

// holdsChart reports whether there may be a chart in or under a folder. Only
// evaluation tells whether a release uses it.
func (t *Tree) holdsChart(dir string) bool {
	return t.cache.charts.Get(source.ID(t.FS, dir), func() bool {
		entries, _ := fs.ReadDir(t.FS, dir)
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
			if entry.IsDir() {
				return t.holdsChart(path.Join(dir, entry.Name()))
			}
			return entry.Name() == "Chart.yaml" || path.Ext(entry.Name()) == ".tgz"
		})
	})
}
