package policy

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/internal/shared/source"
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
	// run passes, or in a file that the configuration ignores.
	Optional bool
}

// Statement is text outside the tree that may hold Helmguard-Replace lines.
type Statement struct {
	// Source names it for people, such as "commit 9fceb02".
	Source string
	Text   string
}

// InStatement returns the acknowledgements of a commit message or description:
// the lines that are a trailer, or the comment that a finding prints.
func InStatement(statement Statement) []Acknowledgement {
	var found []Acknowledgement
	for line := range strings.Lines(statement.Text) {
		// Squashing turns messages into list items, and people add code marks.
		line = strings.TrimRight(strings.TrimLeft(line, "-*` \t"), "` \t\r\n")
		text, ok := afterMarker(strings.TrimLeft(line, "#/ \t"))
		if len(line) >= len(trailerKey) && strings.EqualFold(line[:len(trailerKey)], trailerKey) {
			text, ok = line[len(trailerKey):], true
		}
		if ok {
			ack := parseAcknowledgement(text)
			ack.Source = statement.Source
			found = append(found, ack)
		}
	}
	return found
}

// afterMarker returns the rest of a text that starts with the marker, as a word of its own.
func afterMarker(text string) (string, bool) {
	rest, ok := strings.CutPrefix(text, Marker)
	return strings.TrimPrefix(rest, ":"), ok && (rest == "" || strings.ContainsAny(rest[:1], " \t:"))
}

// Added returns the acknowledgements that a change adds: those whose pattern
// the changed files hold more often in head than in base, on a line that is
// edited, and that a new file has not just copied.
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
	var baseLines memo.Map[string, map[string]bool]
	copied := func(at release.Location) bool {
		if source.ID(base, at.Path) != "" {
			return false
		}
		extension := path.Ext(at.Path)
		inBase := baseLines.Get(extension, func() map[string]bool { return linesIn(base, extension) })
		return inBase[lineAt(delta.File(at.Path).Head, at)]
	}
	return slices.DeleteFunc(inHead, func(ack Acknowledgement) bool {
		return surplus[ack.Pattern] <= 0 || !delta.Edited(ack.Location) || copied(ack.Location)
	})
}

// linesIn returns the acknowledgements, as they are written, of the files with one ending.
func linesIn(tree fs.FS, extension string) map[string]bool {
	fits := func(name string) bool { return path.Ext(name) == extension }
	if preloader, ok := tree.(source.Preloader); ok {
		preloader.Preload(".", fits)
	}
	lines := map[string]bool{}
	_ = fs.WalkDir(tree, ".", func(name string, _ fs.DirEntry, _ error) error {
		if fits(name) {
			for _, ack := range inFile(tree, name) {
				lines[lineAt(source.Lines(tree, name), ack.Location)] = true
			}
		}
		return nil
	})
	return lines
}

// lineAt leaves out what stands before the acknowledgement, which a copy may edit.
func lineAt(lines []string, at release.Location) string {
	return strings.TrimSpace(string([]rune(lines[at.Line-1])[at.Column-1:]))
}

// parseAcknowledgement parts the pattern from the reason. A key in brackets may hold spaces.
func parseAcknowledgement(text string) Acknowledgement {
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
