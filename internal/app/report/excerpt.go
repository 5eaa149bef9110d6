package report

import (
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/helmguard/helmguard/release"
)

// excerptContext is how many characters are shown of a long line: before the
// subject, of it, and after it.
const excerptContext = 60

// excerpt is a finding's line of source, escaped, with a marker to put under it.
type excerpt struct {
	number, line string
	// indent is the blank that puts marker under the subject.
	indent, marker string
}

func newExcerpt(f *release.Finding) (excerpt, bool) {
	if strings.TrimSpace(f.Excerpt) == "" || f.Location.Line == 0 {
		return excerpt{}, false
	}
	line := []rune(strings.TrimRightFunc(f.Excerpt, unicode.IsSpace))
	start, end := f.Location.Column-1, f.Location.EndColumn-1
	if start < 0 || start >= len(line) {
		start = len(line) - len([]rune(strings.TrimSpace(f.Excerpt)))
		end = len(line)
	}
	if end <= start || end > len(line) {
		end = len(line)
	}
	end = min(end, start+excerptContext)
	from, to := max(0, start-excerptContext), min(len(line), end+excerptContext)
	show := func(until int) string {
		text := Plain(strings.ReplaceAll(string(line[from:until]), "\t", "    "))
		if from > 0 {
			return "..." + text
		}
		return text
	}
	e := excerpt{number: strconv.Itoa(f.Location.Line), line: show(to)}
	if to < len(line) {
		e.line += "..."
	}
	indent := displayWidth(show(start))
	e.indent, e.marker = strings.Repeat(" ", indent), strings.Repeat("^", max(1, displayWidth(show(end))-indent))
	return e, true
}

// displayWidth returns the width of text on a terminal.
func displayWidth(text string) int {
	total := 0
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			total += 2
		default:
			total++
		}
	}
	return total
}
