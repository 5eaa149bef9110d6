package policy

import (
	"bytes"
	"io/fs"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
)

// span is a stretch of a file's text, in bytes.
type span struct{ start, end int }

// annotation is a value of the annotation, with the line of its key.
type annotation struct {
	line  int
	value string
}

// inFile returns the acknowledgements that are comments or annotations in a file's own syntax.
func inFile(tree fs.FS, name string) []Acknowledgement {
	scan := scannerFor(name)
	if info, err := fs.Lstat(tree, name); err != nil || !info.Mode().IsRegular() || scan == nil {
		return nil
	}
	data, _ := fs.ReadFile(tree, name)
	if data = source.Text(data); source.IsBinary(data) || !bytes.Contains(data, []byte(Marker)) && !bytes.Contains(data, []byte(annotationKey)) {
		return nil
	}
	found := inText(string(data), scan)
	for i := range found {
		found[i].Location.Path = name
		found[i].Source = found[i].Location.String()
	}
	return found
}

func inText(text string, scan scanner) []Acknowledgement {
	starts := []int{0}
	for line := range strings.Lines(text) {
		starts = append(starts, starts[len(starts)-1]+len(line))
	}
	var found []Acknowledgement
	add := func(written string, at span) {
		ack, line := parseAcknowledgement(written), sort.SearchInts(starts, at.start+1)
		column := utf8.RuneCountInString(text[starts[line-1]:at.start]) + 1
		length := utf8.RuneCountInString(strings.TrimRight(text[at.start:at.end], "# \t\r\n"))
		ack.Location = release.Location{Line: line, Column: column, EndColumn: column + length}
		found = append(found, ack)
	}
	comments, annotations := scan(text)
	for _, comment := range comments {
		for _, at := range markersIn(text, comment) {
			written, _ := afterMarker(strings.TrimRight(text[at.start:at.end], "# \t"))
			add(written, at)
		}
	}
	for _, a := range annotations {
		if a.line < len(starts) {
			start, end := starts[a.line-1], starts[a.line]
			add(a.value, span{start + max(0, strings.Index(text[start:end], annotationKey)), end})
		}
	}
	slices.SortStableFunc(found, func(a, b Acknowledgement) int { return a.Location.Line - b.Location.Line })
	return found
}

// markersIn returns the acknowledgements of a comment that starts with one. More may follow on its line.
func markersIn(text string, comment span) []span {
	body := strings.TrimLeft(text[comment.start:comment.end], "#/* \t\r\n")
	start := comment.end - len(body)
	if end := strings.IndexAny(body, "\r\n"); end >= 0 {
		body = body[:end]
	}
	var spans []span
	for body = strings.TrimSuffix(body, "*/"); ; {
		if _, ok := afterMarker(body); !ok {
			return spans
		}
		own, _, _ := strings.Cut(body[len(Marker):], Marker)
		end := start + len(Marker) + len(own)
		spans, body, start = append(spans, span{start, end}), body[end-start:], end
	}
}
