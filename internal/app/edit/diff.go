package edit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/source"
)

// maxContext is as many unchanged lines as git shows around a change.
const maxContext = 3

// Diff returns the change in unified form, as UTF-8. Quote returns a line as it
// may be shown, and the context ends before a line that it would alter.
func (f File) Diff(quote func(path, line string) string) string {
	from, to := diffName("a/"+f.Path), diffName("b/"+f.Path)
	if f.Created {
		from = "/dev/null"
	}
	change := diffLines(linesWithEnds(f.Old), linesWithEnds(f.New))
	shown := func(line string) string {
		text := strings.TrimRight(strings.TrimPrefix(line, "\uFEFF"), "\r\n")
		return strings.Replace(line, text, quote(f.Path, text), 1)
	}
	// context counts the lines of base, from start on in one direction, that may be shown.
	context := func(start, direction, most int) (n int) {
		for i := start; n < most && i >= 0 && i < len(change.Base) && shown(change.Base[i]) == change.Base[i]; i += direction {
			n++
		}
		return n
	}
	var diff, body strings.Builder
	write := func(sign string, lines []string, mask bool) {
		for _, line := range lines {
			if mask {
				line = shown(line)
			}
			if body.WriteString(sign + line); !strings.HasSuffix(line, "\n") {
				body.WriteString("\n\\ No newline at end of file\n")
			}
		}
	}
	fmt.Fprintf(&diff, "--- %s\n+++ %s\n", from, to)
	var first source.Hunk
	before, done := 0, 0
	for i, h := range change.Hunks {
		if body.Len() == 0 {
			first, before = h, context(h.BaseStart-1, -1, min(maxContext, h.BaseStart-done))
			done = h.BaseStart - before
		}
		write(" ", change.Base[done:h.BaseStart], false)
		write("-", change.Base[h.BaseStart:h.BaseEnd], true)
		// Lines that are only added are helmguard's own. Those that replace others repeat them.
		write("+", change.Head[h.HeadStart:h.HeadEnd], h.BaseEnd > h.BaseStart)
		done = h.BaseEnd
		if i+1 < len(change.Hunks) {
			if between := change.Hunks[i+1].BaseStart - done; context(done, 1, 2*maxContext) >= between {
				continue
			}
		}
		after := context(done, 1, maxContext)
		write(" ", change.Base[done:done+after], false)
		done += after
		fmt.Fprintf(&diff, "@@ -%s +%s @@\n%s", hunkRange(first.BaseStart-before, done), hunkRange(first.HeadStart-before, h.HeadEnd+after), &body)
		body.Reset()
	}
	return diff.String()
}

// diffLines starts at the first line that differs, so that a block which is added
// after another does not seem to take that one's closing brace.
func diffLines(before, after []string) *source.FileDelta {
	same := 0
	for same < min(len(before), len(after)) && before[same] == after[same] {
		same++
	}
	change := &source.FileDelta{Base: before, Head: after}
	for _, h := range source.DiffLines(before[same:], after[same:]).Hunks {
		change.Hunks = append(change.Hunks, source.Hunk{
			BaseStart: h.BaseStart + same, BaseEnd: h.BaseEnd + same, HeadStart: h.HeadStart + same, HeadEnd: h.HeadEnd + same,
		})
	}
	return change
}

// linesWithEnds keeps a UTF-8 byte order mark, so that git can apply the diff.
func linesWithEnds(data []byte) []string {
	if mark, _ := source.Encoding(data); mark != "\uFEFF" {
		data = source.Text(data)
	}
	return slices.Collect(strings.Lines(string(data)))
}

// hunkRange names an empty range by the line before it.
func hunkRange(start, end int) string {
	return strings.TrimSuffix(fmt.Sprintf("%d,%d", min(start+1, end), end-start), ",1")
}

// diffName writes a path as git does in a diff's header.
func diffName(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' }) {
		return fmt.Sprintf("%q", name)
	}
	if strings.Contains(name, " ") {
		return name + "\t"
	}
	return name
}
