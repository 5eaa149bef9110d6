package report

import (
	"regexp"
	"strings"

	"github.com/helmguard/helmguard/release"
)

// style is a terminal's Select Graphic Rendition code.
type style string

const (
	bold   style = "1"
	faint  style = "2"
	red    style = "1;31"
	green  style = "1;32"
	yellow style = "1;33"
	cyan   style = "1;36"
)

func severityStyle(severity release.Severity) style {
	switch severity {
	case release.Error:
		return red
	case release.Warning:
		return yellow
	default:
		return cyan
	}
}

// page collects lines for a terminal.
type page struct {
	strings.Builder
	Options
}

// line adds a line of parts that are already escaped.
func (p *page) line(parts ...string) {
	p.WriteString(strings.TrimRight(strings.Join(parts, ""), " ") + "\n")
}

func (p *page) paint(s style, text string) string {
	if !p.Color || text == "" || s == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// text adds a paragraph that is not escaped yet.
func (p *page) text(indent string, s style, text string) {
	p.after(indent, "", "", s, text)
}

// after adds a paragraph behind a label. Its further lines hang below the label's start.
func (p *page) after(indent string, labelStyle style, label string, s style, text string) {
	lead, hanging := indent, indent
	if label != "" {
		lead, hanging = indent+p.paint(labelStyle, label)+" ", indent+"  "
	}
	p.wrapped(lead, len(indent)+displayWidth(label)+min(1, len(label)), hanging, s, text)
}

// wrapped adds a text after a lead of the given width, and its further lines after hanging.
func (p *page) wrapped(lead string, width int, hanging string, s style, text string) {
	for _, line := range p.wrap(Plain(text), width, len(hanging)) {
		// A line that was the middle of another may start like a workflow command.
		p.line(lead, p.paint(s, Plain(line)))
		lead = hanging
	}
}

// labelled adds one text behind its label, and several below it.
func (p *page) labelled(indent, label string, texts []string) {
	if len(texts) == 1 {
		p.after(indent, bold, label, "", texts[0])
	} else if len(texts) > 1 {
		p.line(indent, p.paint(bold, label))
		p.list(indent+"  ", texts)
	}
}

// list adds texts one below the other. Where one takes more lines, those are indented further.
func (p *page) list(indent string, texts []string) {
	// That is as wide as the number of a step.
	const hang = "   "
	for _, text := range texts {
		p.wrapped(indent, len(indent), indent+hang, "", text)
	}
}

// fits reports whether a text needs no second line from the given column on.
func (p *page) fits(column int, text string) bool {
	return p.Width == 0 || column+displayWidth(text) <= p.Width
}

// longLine is where text of no known width starts a new line for the next sentence.
const longLine = 120

var (
	// A command in backticks is one word, so that it can be copied.
	wordAndSpace     = regexp.MustCompile("(?:`[^`]*`|[^ ])+ *| +")
	sentenceAndSpace = regexp.MustCompile("(?s)(?:`[^`]*`|.)+?(?:[.?] |$)")
)

// wrap cuts a text into lines, of which the first and the others start at the given columns.
// Without a width it cuts no sentence, which a program may be looking for.
func (p *page) wrap(text string, first, others int) []string {
	width, piece := p.Width, wordAndSpace
	if width == 0 {
		width, piece = longLine, sentenceAndSpace
	}
	if first+displayWidth(text) <= width {
		return []string{text}
	}
	var lines []string
	line, column := "", first
	for _, word := range piece.FindAllString(text, -1) {
		// The number of a step gets no line of its own.
		if len(line) > len("10. ") && column+displayWidth(strings.TrimRight(word, " ")) > width {
			lines, line, column = append(lines, strings.TrimRight(line, " ")), "", others
		}
		line, column = line+word, column+displayWidth(word)
	}
	return append(lines, line)
}
