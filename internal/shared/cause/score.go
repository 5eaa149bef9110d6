package cause

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// MaxWeight is the weight of a key that sets a value directly.
const MaxWeight = 6

// What a line scores for each way in which it can explain a change. The weight of
// its key is added.
const (
	// holdsValue is for a line of head that holds the new value, or the new part of it.
	holdsValue = 20
	// setsIndirectly is for a line of head that sets the value by a variable or an alias.
	setsIndirectly = 12
	// explains is for a line that held the old value, or that brings in or takes out a file.
	explains = 10
	// switches is for a line that can change any field.
	switches = 5
	// anyEdit is for any other line that feeds the value.
	anyEdit = 2
	// selects is for a label, which can select a patch, or an annotation, which can turn substitution off.
	selects = 1
)

// candidate is a line with its score.
type candidate struct {
	mention
	side  side
	score int
}

// rank scores the edited lines of both sides' spans, the best first.
func (f *Finder) rank(q *Query, base, head []Span) []candidate {
	var ranked []candidate
	spans := [2][]Span{inBase: base, inHead: head}
	paths := [2][]string{inBase: Paths(base), inHead: Paths(head)}
	for _, of := range []side{inHead, inBase} {
		// A line that brings a file in, or takes it out, explains what the file does.
		onlyHere := map[string]bool{}
		for _, name := range paths[of] {
			if _, shared := slices.BinarySearch(paths[of.other()], name); !shared {
				onlyHere[path.Base(name)], onlyHere[path.Base(path.Dir(name))] = true, true
			}
		}
		for _, s := range spans[of] {
			for _, m := range f.editsIn(s, of, q.texts(of)) {
				ranked = append(ranked, candidate{m, of, f.score(q, m, of, q.weight(m, s), onlyHere)})
			}
		}
	}
	slices.SortStableFunc(ranked, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	return ranked
}

func (f *Finder) score(q *Query, m mention, of side, weight int, onlyHere map[string]bool) int {
	// Of two lines that explain as much, that of head is the better one to show.
	shown := int(of)
	indirect := weight > 0 && (m.value == "" || strings.ContainsAny(m.value, "$*<"))
	switch holds := q.holds(m, of); {
	case m.restated || m.value == "" && slices.Contains(f.syntax.Unrelated, m.key):
		return 0
	case m.unrelated && (m.parent == "labels" || m.parent == "annotations"):
		return selects
	case m.unrelated:
		return 0
	case of == inHead && holds && q.isNew(m):
		return holdsValue + weight
	case of == inHead && (indirect || slices.Contains(q.Variables, m.key)):
		return setsIndirectly + weight
	case of == inBase && (indirect || holds && weight > 0), holds && !q.holds(m, of.other()):
		return explains + weight
	case m.value != "" && weight == 0 && onlyHere[path.Base(m.value)]:
		return explains + shown
	case slices.Contains(f.syntax.Switches, m.key) || slices.Contains(f.syntax.Variables, m.parent):
		return switches + shown
	default:
		return anyEdit + weight/2 + shown
	}
}

func (q *Query) weight(m mention, in Span) int {
	if m.key == "name" && m.parent == "metadata" && !in.Own && !q.OtherNames {
		return 0
	}
	if q.Parent != "" && m.parent != q.Parent {
		return q.Keys[m.key] / 2
	}
	return q.Keys[m.key]
}

func (q *Query) texts(of side) []string {
	if of == inBase {
		return q.Old
	}
	return q.New
}

// holds reports whether a mention's value is one side's value, or a part of it.
func (q *Query) holds(m mention, of side) bool {
	value := m.value
	if m.key == "url" || m.key == "chart" {
		value = path.Base(value)
	}
	if _, fallback, ok := strings.Cut(value, ":="); ok && strings.HasPrefix(value, "${") {
		value = strings.TrimSuffix(fallback, "}")
	}
	if value = strings.Trim(value, "-."); value == "" {
		return false
	}
	affix := m.key == "namePrefix" || m.key == "nameSuffix"
	return slices.ContainsFunc(q.texts(of), func(text string) bool {
		return affix && strings.Contains(text, value) || strings.Contains("-"+separators.Replace(text)+"-", "-"+separators.Replace(value)+"-")
	})
}

// isNew reports whether a value that is part of the new text was no part of the old.
// A name that is cut short, or gets its own namespace as a prefix, is new too.
func (q *Query) isNew(m mention) bool {
	whole := slices.Contains(q.New, m.value) && !slices.Contains(q.Old, m.value)
	return whole || !q.holds(m, inBase)
}

var separators = strings.NewReplacer(".", "-", "/", "-", " ", "-", ",", "-")
