package discover

import (
	"maps"
	"slices"
)

// bearing returns the folders that may hold a release, directly or through calls.
func (t *Tree) bearing() map[string]bool {
	if t.mayHold == nil {
		t.mayHold = t.callersOf(func(f *folder) bool { return f.helm || f.unread })
	}
	return t.mayHold
}

// MentionsHelm reports whether a folder, or one that it calls, has a release or the provider in its text.
func (t *Tree) MentionsHelm(dir string) bool {
	if t.mentionHelm == nil {
		t.mentionHelm = t.callersOf(func(f *folder) bool { return f.helm })
	}
	return t.mentionHelm[dir]
}

// callersOf returns the folders that pass a test, and all that call them.
func (t *Tree) callersOf(is func(*folder) bool) map[string]bool {
	callers := map[string][]string{}
	var seeds []string
	for dir, f := range t.folders {
		for _, callee := range f.callees {
			callers[callee] = append(callers[callee], dir)
		}
		if is(f) {
			seeds = append(seeds, dir)
		}
	}
	return reach(seeds, func(dir string) []string { return callers[dir] })
}

func reach(queue []string, next func(string) []string) map[string]bool {
	reached := map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		if dir := queue[0]; !reached[dir] {
			reached[dir] = true
			queue = append(queue, next(dir)...)
		}
	}
	return reached
}

// Untouched reports whether it is certain, without parsing anything, that no
// release differs between two trees.
func Untouched(base, head *Tree) bool {
	bearing := head.bearing()
	if !maps.Equal(bearing, base.bearing()) || len(bearing) > 0 && !maps.Equal(base.varFiles, head.varFiles) {
		return false
	}
	if base.view == head.view {
		return true
	}
	read := reach(slices.Collect(maps.Keys(bearing)), func(dir string) []string {
		if f := head.folders[dir]; f != nil {
			return f.callees
		}
		return nil
	})
	for dir := range read {
		f := head.folders[dir]
		if base.folderDigest(dir) != head.folderDigest(dir) || f != nil && (f.reaches || f.unread && head.installation(dir) != nil) {
			return false
		}
	}
	return true
}
