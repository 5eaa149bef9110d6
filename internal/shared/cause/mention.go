package cause

import (
	"cmp"
	"regexp"
	"slices"
	"sort"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
)

// mention is one key and value on a changed line. Lines are read as text, since
// patches hold YAML inside strings, and variables come from env files too.
type mention struct {
	key, value string
	// parent is the key that the line is indented under.
	parent string
	at     release.Location
	// offset is where the value starts in the line, in bytes.
	offset int
	// unrelated is set under one of the Syntax's unrelated keys.
	unrelated bool
	// restated is set when the other side's version of these lines says the same.
	restated bool
}

// edits are the mentions of one side of a file, in order of lines.
type edits struct {
	all     []mention
	byValue map[string][]mention
}

func (e *edits) between(first, last int) []mention {
	from := sort.Search(len(e.all), func(i int) bool { return e.all[i].at.Line >= first })
	to := sort.Search(len(e.all), func(i int) bool { return e.all[i].at.Line > last })
	return e.all[from:max(from, to)]
}

// patterns find a key with its value, and a value on a line of its own. Both have the same groups.
var patterns = sync.OnceValues(func() (keyed, bare *regexp.Regexp) {
	value := `(?:&[\w-]+\s+)?["']?((?:\$\{[^}]*\}|<<[^>]*>>|[^\s,"'{}\[\]])*)`
	return regexp.MustCompile(`([\w./-]+)["']?\s*(?::\s*|=)` + value), regexp.MustCompile(`^()\s*(?:-\s+)?` + value)
})

func readEdits(path string, file *source.FileDelta, unrelated []string) (base, head *edits) {
	var dropped, added []mention
	baseParents, headParents := outline(file.Base, unrelated), outline(file.Head, unrelated)
	for _, hunk := range file.Hunks {
		before := mentions(path, file.Base, baseParents, hunk.BaseStart, hunk.BaseEnd)
		after := mentions(path, file.Head, headParents, hunk.HeadStart, hunk.HeadEnd)
		markRestated(before, after)
		markRestated(after, before)
		dropped, added = append(dropped, before...), append(added, after...)
	}
	return newEdits(dropped), newEdits(added)
}

func newEdits(all []mention) *edits {
	e := &edits{all: all, byValue: map[string][]mention{}}
	for _, m := range all {
		e.byValue[m.value] = append(e.byValue[m.value], m)
	}
	return e
}

func markRestated(these, others []mention) {
	said := make(map[[3]string]bool, len(others))
	for _, m := range others {
		said[[3]string{m.parent, m.key, m.value}] = true
	}
	for i, m := range these {
		these[i].restated = said[[3]string{m.parent, m.key, m.value}]
	}
}

// heading is a key that lines are indented under.
type heading struct {
	key       string
	indent    int
	unrelated bool
}

// outline returns the heading of each line.
func outline(lines []string, unrelated []string) []heading {
	headings := make([]heading, len(lines))
	var open []heading
	for i, line := range lines {
		text := strings.TrimLeft(line, " -")
		if text == "" || text[0] == '#' {
			continue
		}
		indent := len(line) - len(text)
		for len(open) > 0 && open[len(open)-1].indent >= indent {
			open = open[:len(open)-1]
		}
		if len(open) > 0 {
			headings[i] = open[len(open)-1]
		}
		key, _, _ := strings.Cut(text, ":")
		key = strings.Trim(key, `"' `)
		open = append(open, heading{key, indent, headings[i].unrelated || slices.Contains(unrelated, key)})
	}
	return headings
}

func mentions(path string, lines []string, headings []heading, start, end int) []mention {
	var found []mention
	for i := start; i < end; i++ {
		line, _, _ := strings.Cut(" "+lines[i], " #")
		if strings.Trim(line, " -") == "" {
			continue
		}
		line = line[1:]
		keyed, bare := patterns()
		matches := keyed.FindAllStringSubmatchIndex(line, -1)
		if matches == nil {
			matches = bare.FindAllStringSubmatchIndex(line, 1)
		}
		for _, match := range matches {
			from, to := match[4], match[5]
			m := mention{
				// A value on a line of its own belongs to the key above.
				key: cmp.Or(line[match[2]:match[3]], headings[i].key), value: line[from:to], offset: from,
				parent: headings[i].key, unrelated: headings[i].unrelated && !strings.Contains(line, " &"),
			}
			if from == to {
				from, to = match[2], match[3]
			}
			m.at = release.Location{Path: path, Line: i + 1, Column: utf8.RuneCountInString(line[:from]) + 1, EndColumn: utf8.RuneCountInString(line[:to]) + 1}
			found = append(found, m)
		}
	}
	return found
}
