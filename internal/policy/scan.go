package policy

import (
	"bytes"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/helmguard/helmguard/internal/source"
	"github.com/helmguard/helmguard/release"
)

// Marker starts an acknowledgement in a comment.
const Marker = "helmguard:replace"

const (
	annotationKey = "helmguard/replace"
	trailerKey    = "helmguard-replace:"
)

// Acknowledgement is one declaration that a change is intended.
type Acknowledgement struct {
	Pattern, Reason string
	// Source says where it is written.
	Source string
	// Location is empty for one that is not in a file.
	Location release.Location
	// Optional is set where matching nothing is no mistake: in a flag that every
	// run passes, or in prose that explains the syntax.
	Optional bool
}

// Statement is text outside the tree that may hold Helmguard-Replace lines.
type Statement struct {
	// Source names it for people, such as "commit 9fceb02".
	Source string
	Text   string
}

// InStatement returns the acknowledgements of a commit message or description.
func InStatement(statement Statement) []Acknowledgement {
	var found []Acknowledgement
	for line := range strings.Lines(statement.Text) {
		// Squashing turns messages into list items, and people add code marks.
		line = strings.TrimRight(strings.TrimLeft(line, "-*` \t"), "` \t\r\n")
		if len(line) >= len(trailerKey) && strings.EqualFold(line[:len(trailerKey)], trailerKey) {
			ack := split(line[len(trailerKey):])
			ack.Source = statement.Source
			found = append(found, ack)
		}
	}
	return found
}

// Added returns the acknowledgements that a change adds: those whose pattern
// the changed files hold more often in head than in base.
func Added(base, head fs.FS, changed []string) []Acknowledgement {
	var inHead []Acknowledgement
	surplus := map[string]int{}
	for _, name := range changed {
		for _, ack := range inFile(head, name) {
			inHead = append(inHead, ack)
			surplus[ack.Pattern]++
		}
	}
	if len(inHead) == 0 {
		return nil
	}
	for _, name := range changed {
		for _, ack := range inFile(base, name) {
			surplus[ack.Pattern]--
		}
	}
	delta := source.NewDelta(base, head)
	return slices.DeleteFunc(inHead, func(ack Acknowledgement) bool {
		return surplus[ack.Pattern] <= 0 || !delta.Edited(ack.Location)
	})
}

var proseEndings = []string{".md", ".markdown", ".mdx", ".rst", ".adoc", ".txt"}

func inFile(tree fs.FS, name string) []Acknowledgement {
	if info, err := fs.Lstat(tree, name); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data, _ := fs.ReadFile(tree, name)
	text := source.Text(data)
	if source.IsBinary(text) || !bytes.Contains(text, []byte("helmguard")) {
		return nil
	}
	var found []Acknowledgement
	for i, line := range source.SplitLines(text) {
		for _, ack := range inLine(line) {
			ack.Location.Path, ack.Location.Line = name, i+1
			ack.Source = ack.Location.String()
			ack.Optional = slices.Contains(proseEndings, path.Ext(name))
			found = append(found, ack)
		}
	}
	return found
}

var annotation = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[\s{,])["']?` + annotationKey + `["']?\s*[:=]\s*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|([^,}]*))`)
})

func inLine(line string) []Acknowledgement {
	if !strings.Contains(line, "helmguard") {
		return nil
	}
	var found []Acknowledgement
	add := func(text string, start, end int) {
		ack := split(text)
		ack.Location.Column = utf8.RuneCountInString(line[:start]) + 1
		ack.Location.EndColumn = utf8.RuneCountInString(strings.TrimRight(line[:end], " \t")) + 1
		found = append(found, ack)
	}
	comment := commentStart(line)
	if start := strings.Index(line[:comment], annotationKey); start >= 0 {
		if match := annotation().FindStringSubmatch(line[:comment]); match != nil {
			add(strings.ReplaceAll(match[1], `\"`, `"`)+match[2]+match[3], start, comment)
		}
	}
	start := comment
	for i, text := range strings.Split(line[comment:], Marker) {
		end := start + len(text)
		if i > 0 {
			end += len(Marker)
			if text == "" || strings.ContainsAny(text[:1], " \t:") {
				add(strings.TrimRight(strings.TrimPrefix(text, ":"), "# \t"), start, end)
			}
		}
		start = end
	}
	return found
}

// commentStart returns where a # or // comment begins, or the line's length.
// A mark inside a quoted string or a URL begins none.
func commentStart(line string) int {
	for i := 0; i < len(line); i++ {
		afterWord := i > 0 && (unicode.IsLetter(rune(line[i-1])) || unicode.IsDigit(rune(line[i-1])))
		switch c := line[i]; {
		case c == '#' && !afterWord, strings.HasPrefix(line[i:], "//") && (i == 0 || line[i-1] != ':'):
			return i
		case (c == '"' || c == '\'') && !afterWord:
			i = closingQuote(line, i)
		}
	}
	return len(line)
}

// closingQuote returns open itself for a quote that the line does not close.
func closingQuote(line string, open int) int {
	for i := open + 1; i < len(line); i++ {
		if line[i] == line[open] {
			return i
		}
		if line[i] == '\\' && line[open] == '"' {
			i++
		}
	}
	return open
}

// split parts the pattern from the reason. A key in brackets may hold spaces.
func split(text string) Acknowledgement {
	text = strings.TrimSpace(text)
	depth := 0
	end := strings.IndexFunc(text, func(r rune) bool {
		switch r {
		case '[':
			depth++
		case ']':
			depth--
		}
		return depth <= 0 && unicode.IsSpace(r)
	})
	if end < 0 {
		end = len(text)
	}
	pattern := strings.TrimRight(text[:end], ",;")
	if len(pattern) > 1 && pattern[0] == pattern[len(pattern)-1] && strings.ContainsAny(pattern[:1], "\"'`") {
		pattern = pattern[1 : len(pattern)-1]
	}
	return Acknowledgement{Pattern: pattern, Reason: strings.TrimSpace(text[end:])}
}
