package report

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/helmguard/helmguard/release"
)

const (
	// excerptContext is how many characters are shown of a long line: before the
	// subject, of it, and after it.
	excerptContext = 60
	// maxDeletedLines is how many of an entry's deleted lines are shown.
	maxDeletedLines = 4
)

// row is one line of an excerpt, escaped.
type row struct {
	// gutter holds the line's number, after a sign if the line is deleted or takes the place of such.
	gutter, text string
	// marks is set where the row is not source, and says something about the rows above.
	marks bool
}

// excerpt returns the causing line with a marker under it, or the lines whose deletion is the cause.
// Columns is the width of the terminal, or zero.
func (e *entry) excerpt(columns int) []row {
	context := excerptContext
	if columns > 0 {
		// A line has three parts of that length, beside its number and two ellipses.
		context = max(8, min(context, (columns-18)/3))
	}
	var rows []row
	if e.first.Deleted != nil {
		rows = e.deletedRows(3 * context)
	} else {
		rows = markedRows(e.first, context)
	}
	widest := 0
	for _, r := range rows {
		widest = max(widest, len(r.gutter))
	}
	for i := range rows {
		rows[i].gutter = strings.Repeat(" ", widest-len(rows[i].gutter)) + rows[i].gutter
	}
	return rows
}

// deletedLines returns the quoted lines of all findings, in order.
func (e *entry) deletedLines() []release.Line {
	var lines []release.Line
	for _, f := range e.findings {
		if f.Deleted != nil {
			lines = append(lines, f.Deleted.Quoted...)
		}
	}
	slices.SortFunc(lines, func(a, b release.Line) int { return cmp.Compare(a.Number, b.Number) })
	lines = slices.Compact(lines)
	return lines[:min(len(lines), maxDeletedLines)]
}

func (e *entry) deletedRows(longest int) []row {
	show := func(text string) string {
		if runes := []rune(strings.TrimRightFunc(text, unicode.IsSpace)); len(runes) > longest {
			text = string(runes[:longest]) + "..."
		}
		return sourceText(text)
	}
	rows := each(e.deletedLines(), func(line release.Line) row {
		return row{gutter: "-" + strconv.Itoa(line.Number), text: show(line.Text)}
	})
	note := "deleted"
	switch all := e.first.Deleted.Lines; {
	case e.first.Location.InBase:
		note = "deleted with its file"
	case len(rows) == 0:
		note = counted(all, "line") + " deleted here"
	case all > len(rows):
		note = "deleted, with " + counted(all-len(rows), "more line")
	}
	rows = append(rows, row{text: "^ " + note, marks: true})
	if e.first.Deleted.Replaced && e.first.Excerpt != "" {
		rows = append(rows, row{gutter: "+" + strconv.Itoa(e.first.Location.Line), text: show(e.first.Excerpt)})
	}
	return rows
}

func sourceText(text string) string { return Plain(strings.ReplaceAll(text, "\t", "    ")) }

func markedRows(f *release.Finding, context int) []row {
	if strings.TrimSpace(f.Excerpt) == "" || f.Location.Line == 0 {
		return nil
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
	from, to := 0, len(line)
	if len(line) > 3*context {
		end = min(end, start+context)
		from, to = max(0, start-context), min(len(line), end+context)
	}
	show := func(until int) string {
		if from > 0 {
			return "..." + sourceText(string(line[from:until]))
		}
		return sourceText(string(line[:until]))
	}
	text := show(to)
	if to < len(line) {
		text += "..."
	}
	indent := displayWidth(show(start))
	marker := strings.Repeat(" ", indent) + strings.Repeat("^", max(1, displayWidth(show(end))-indent))
	return []row{{gutter: strconv.Itoa(f.Location.Line), text: text}, {text: marker, marks: true}}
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
