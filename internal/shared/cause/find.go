// Package cause finds the edited line that changed a value in YAML.
//
// A build tells which document an object began as, but not where each field came
// from. So the edited lines that feed the object are scored by how well they
// explain the change, and the caller breaks a tie by building with one of them marked.
package cause

import (
	"cmp"
	"io/fs"
	"math"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
)

const (
	// manyEdits is the number of edits in one span from which only the likely ones are
	// scored, so that moving every release at once stays linear.
	manyEdits = 64
	// maxTied is how many tied lines are confirmed. Past that, the score alone decides.
	maxTied = 4
)

// Syntax names the keys that have a meaning for one tool.
type Syntax struct {
	// Unrelated keys, such as values, hold what only looks like an identity.
	Unrelated []string
	// Switches are keys whose coming or going can change any field.
	Switches []string
	// Variables are keys under which variables are set.
	Variables []string
}

// Span is the lines First to Last of a file.
type Span struct {
	Path        string
	First, Last int
	// Own is set for the document of the object that is asked about.
	Own bool
}

// WholeFile returns the span of all lines of a file.
func WholeFile(path string) Span { return Span{Path: path, First: 1, Last: math.MaxInt} }

// Spans converts lines of the model.
func Spans(lines []release.Lines) []Span {
	spans := make([]Span, len(lines))
	for i, l := range lines {
		spans[i] = Span{Path: l.Path, First: l.First, Last: cmp.Or(l.Last, math.MaxInt)}
	}
	return spans
}

// Paths returns the files of some spans, sorted and each once.
func Paths(spans []Span) []string {
	paths := make([]string, len(spans))
	for i, s := range spans {
		paths[i] = s.Path
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Query asks which line turned one value into another.
type Query struct {
	// Old and New hold each side's value, and what it is made of.
	Old, New []string
	// Keys weighs the keys that can set the value, from 1 to [MaxWeight].
	Keys map[string]int
	// Parent, if set, is the key that the value is written under. A key under another weighs half.
	Parent string
	// Variables are those that the value depends on, and that have no known value.
	Variables []string
	// OtherNames is set where the metadata.name of another object can decide the value.
	OtherNames bool
	// Base and Head are what feeds the value on each side. Of lines with equal scores, the first wins.
	Base, Head []Span
	// Copied, if set, returns further spans of head from which the value may be copied.
	Copied func() []Span
	// Confirm, if set, reports whether a line of head feeds the value. Marked is head
	// with [Marker] in that line's value, which so shows wherever the value ends up.
	Confirm func(at release.Location, marked fs.FS) bool
	// MustExplain leaves out the lines that feed the value, and do not explain its change.
	MustExplain bool
}

// Finder answers queries about the change from one tree to another. It is not safe for concurrent use.
type Finder struct {
	*source.Delta

	head   fs.FS
	syntax Syntax
	edits  map[string][2]*edits
}

// NewFinder returns a Finder for the change that leads to head.
func NewFinder(delta *source.Delta, head fs.FS, syntax Syntax) *Finder {
	return &Finder{Delta: delta, head: head, syntax: syntax, edits: map[string][2]*edits{}}
}

// Edited reports whether a line of head is new or changed. It reads no unchanged file.
func (f *Finder) Edited(at release.Location) bool { return f.Differs(at.Path) && f.Delta.Edited(at) }

// FirstAdded returns the first value that head adds to a file, and false if it adds none.
func (f *Finder) FirstAdded(path string) (release.Location, bool) {
	if added := f.editsIn(WholeFile(path), inHead, nil); len(added) > 0 {
		return added[0].at, true
	}
	return release.Location{}, false
}

// Find returns the line that best explains a change, and false if no edited line
// feeds the value. For a line that is gone, it returns the nearest one of head.
func (f *Finder) Find(q Query) (release.Location, bool) {
	ranked := f.rank(&q, q.Base, q.Head)
	explained := len(ranked) > 0 && ranked[0].score >= explains
	if !explained && q.Copied != nil {
		for _, c := range f.rank(&q, nil, q.Copied()) {
			if c.score >= holdsValue && (len(ranked) == 0 || f.confirms(&q, c)) {
				return c.at, true
			}
		}
	}
	if len(ranked) == 0 || q.MustExplain && !explained {
		return release.Location{}, false
	}
	best, tied := ranked[0], holdingValue(ranked)
	if slices.ContainsFunc(tied, func(c candidate) bool { return c.at != best.at }) {
		for _, c := range tied[:min(len(tied), maxTied)] {
			if f.confirms(&q, c) {
				return c.at, true
			}
		}
	}
	if best.side == inBase {
		return f.InHead(best.at), true
	}
	return best.at, true
}

// holdingValue returns the leading candidates that hold the new value.
func holdingValue(ranked []candidate) []candidate {
	if end := slices.IndexFunc(ranked, func(c candidate) bool { return c.score < holdsValue }); end >= 0 {
		return ranked[:end]
	}
	return ranked
}

func (f *Finder) confirms(q *Query, c candidate) bool {
	return q.Confirm != nil && q.Confirm(c.at, markedTree{f.head, c.mention, f.File(c.at.Path).Head})
}

type side int

const (
	inBase side = iota
	inHead
)

func (s side) other() side { return inHead - s }

// editsIn returns the mentions of a span. Where it has many, those are the first ones and those of the likely values.
func (f *Finder) editsIn(s Span, of side, likely []string) []mention {
	if !f.Differs(s.Path) {
		return nil
	}
	both, known := f.edits[s.Path]
	if !known {
		both[inBase], both[inHead] = readEdits(s.Path, f.File(s.Path), f.syntax.Unrelated)
		f.edits[s.Path] = both
	}
	found := both[of].between(s.First, s.Last)
	if len(found) <= manyEdits {
		return found
	}
	found = slices.Clone(found[:manyEdits])
	for _, value := range likely {
		same := both[of].byValue[value]
		found = append(found, (&edits{all: same[:min(len(same), manyEdits)]}).between(s.First, s.Last)...)
	}
	return found
}
