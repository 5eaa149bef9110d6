package source

import (
	"io/fs"
	"slices"
	"sort"
	"sync"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/release"
)

// Delta tells which lines differ between two trees. It is safe for concurrent use.
type Delta struct {
	// Changed returns, sorted, the paths that differ.
	Changed func() []string

	base, head fs.FS
	files      memo.Map[string, *FileDelta]
}

// FileDelta is the difference between the two sides of one file.
type FileDelta struct {
	Base, Head []string
	Hunks      []Hunk
	// Deleted is set when head has no such file.
	Deleted bool
}

// Hunk replaces Base[BaseStart:BaseEnd] by Head[HeadStart:HeadEnd].
type Hunk struct{ BaseStart, BaseEnd, HeadStart, HeadEnd int }

// NewDelta compares files of base and head as they are asked for.
func NewDelta(base, head fs.FS) *Delta {
	return &Delta{Changed: sync.OnceValue(func() []string { return Changed(base, head) }), base: base, head: head}
}

// Differs reports whether a path is among those that differ.
func (d *Delta) Differs(name string) bool {
	_, found := slices.BinarySearch(d.Changed(), name)
	return found
}

// File returns the difference for one path.
func (d *Delta) File(name string) *FileDelta {
	return d.files.Get(name, func() *FileDelta {
		file := DiffLines(Lines(d.base, name), Lines(d.head, name))
		_, err := fs.Lstat(d.head, name)
		file.Deleted = err != nil
		return file
	})
}

// DeletionAt returns the hunk whose deleted lines [Delta.InHead] gives a line of head for.
func (f *FileDelta) DeletionAt(line int) (Hunk, bool) {
	// Only a hunk that reaches the line, or is right beside it, can be the one.
	first := sort.Search(len(f.Hunks), func(i int) bool { return f.Hunks[i].HeadEnd >= line-1 })
	for _, h := range f.Hunks[first:] {
		if h.HeadStart > line {
			break
		}
		if h.BaseEnd > h.BaseStart && (h.HeadStart < line && line <= h.HeadEnd || max(1, min(h.HeadStart+1, len(f.Head))) == line) {
			return h, true
		}
	}
	return Hunk{}, false
}

// Edited reports whether a line of head is new or changed.
func (d *Delta) Edited(at release.Location) bool {
	hunks := d.File(at.Path).Hunks
	i := sort.Search(len(hunks), func(i int) bool { return hunks[i].HeadEnd >= at.Line })
	return i < len(hunks) && hunks[i].HeadStart < at.Line
}

// Touched is [Delta.Edited] that also holds for the line which [Delta.InHead] gives for deleted ones.
func (d *Delta) Touched(at release.Location) bool {
	file := d.File(at.Path)
	return at.InBase || d.Edited(at) || slices.ContainsFunc(file.Hunks, func(h Hunk) bool { return min(h.HeadStart+1, len(file.Head)) == at.Line })
}

// Dropped reports whether a line of base is deleted or changed.
func (d *Delta) Dropped(at release.Location) bool {
	hunks := d.File(at.Path).Hunks
	i := sort.Search(len(hunks), func(i int) bool { return hunks[i].BaseEnd >= at.Line })
	return i < len(hunks) && hunks[i].BaseStart < at.Line
}

// InHead returns the head line nearest to a location in base. For a deleted file
// it returns that location, marked as being in base.
func (d *Delta) InHead(at release.Location) release.Location {
	file := d.File(at.Path)
	if file.Deleted {
		at.InBase = true
		return at
	}
	at.InBase = false
	i := sort.Search(len(file.Hunks), func(i int) bool { return file.Hunks[i].BaseStart >= at.Line }) - 1
	if i < 0 {
		return at
	}
	hunk := file.Hunks[i]
	if at.Line > hunk.BaseEnd {
		at.Line += hunk.HeadEnd - hunk.BaseEnd
		return at
	}
	line := hunk.HeadStart + min(at.Line-hunk.BaseStart, max(1, hunk.HeadEnd-hunk.HeadStart))
	return release.Location{Path: at.Path, Line: max(1, min(line, len(file.Head)))}
}

// FirstEdit returns the first line of a file that differs.
func (d *Delta) FirstEdit(name string) release.Location {
	file := d.File(name)
	at := release.Location{Path: name, Line: 1, InBase: file.Deleted}
	if len(file.Hunks) > 0 && !file.Deleted {
		at.Line = max(1, min(file.Hunks[0].HeadStart+1, len(file.Head)))
	}
	return at
}

// DiffLines compares two texts line by line.
func DiffLines(base, head []string) *FileDelta {
	file := &FileDelta{Base: base, Head: head}
	// The library gives up on more than about a hundred differences. Lines that
	// occur once on each side cut a long file into pieces below that.
	var from linePair
	for _, to := range append(uniqueMatches(base, head), linePair{len(base), len(head)}) {
		if to.base > from.base || to.head > from.head {
			for _, diff := range lcs.DiffLines(base[from.base:to.base], head[from.head:to.head]) {
				file.Hunks = append(file.Hunks, Hunk{
					from.base + diff.Start, from.base + diff.End, from.head + diff.ReplStart, from.head + diff.ReplEnd,
				})
			}
		}
		from = linePair{to.base + 1, to.head + 1}
	}
	return file
}

type linePair struct{ base, head int }

// uniqueMatches returns the longest run, rising on both sides, of lines that each side holds once.
func uniqueMatches(base, head []string) []linePair {
	type count struct{ base, head, headIndex int }
	counts := make(map[string]count, len(base))
	for _, line := range base {
		counts[line] = count{base: counts[line].base + 1}
	}
	for i, line := range head {
		counts[line] = count{counts[line].base, counts[line].head + 1, i}
	}
	type link struct {
		linePair
		previous *link
	}
	var tails []*link
	for i, line := range base {
		c := counts[line]
		if c.base != 1 || c.head != 1 {
			continue
		}
		n := sort.Search(len(tails), func(n int) bool { return tails[n].head > c.headIndex })
		top := &link{linePair: linePair{i, c.headIndex}}
		if n > 0 {
			top.previous = tails[n-1]
		}
		if n == len(tails) {
			tails = append(tails, nil)
		}
		tails[n] = top
	}
	if len(tails) == 0 {
		return nil
	}
	run := make([]linePair, len(tails))
	for i, at := len(run)-1, tails[len(tails)-1]; at != nil; i, at = i-1, at.previous {
		run[i] = at.linePair
	}
	return run
}
