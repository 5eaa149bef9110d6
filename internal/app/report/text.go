package report

import (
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
	color bool
}

// line adds a line of parts that are already escaped.
func (p *page) line(parts ...string) {
	p.WriteString(strings.TrimRight(strings.Join(parts, ""), " ") + "\n")
}

func (p *page) paint(s style, text string) string {
	if !p.color || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// labelled adds texts one below the other, the first of them after its label.
func (p *page) labelled(indent, label string, texts []string) {
	lead := p.paint(bold, label)
	for _, text := range texts {
		p.line(indent, lead, " ", Plain(text))
		lead = strings.Repeat(" ", len(label))
	}
}

func reportText(r *Report, opts Options) string {
	p := &page{color: opts.Color}
	for _, text := range r.uncheckedLines() {
		p.line(p.paint(yellow, Plain(text)))
	}
	if p.Len() > 0 {
		p.line()
	}
	for _, e := range r.entries() {
		p.entry(e)
		p.line()
	}
	p.coverage(r)
	return p.String()
}

func (p *page) entry(e *entry) {
	color := severityStyle(e.first.Severity)
	clusters := ""
	if e.clusters != "" {
		clusters = p.paint(faint, "("+Plain(e.clusters)+")")
	}
	p.line(joined("  ", p.paint(color, e.first.Severity.String()+" "+e.first.Rule), p.paint(bold, Plain(locationText(e.first.Location))), clusters))
	if x, ok := newExcerpt(e.first); ok {
		p.line("  ", p.paint(faint, x.number+" |"), " ", x.line)
		p.line("  ", p.paint(faint, strings.Repeat(" ", len(x.number))+" |"), " ", x.indent, p.paint(color, x.marker))
	}
	p.explanation("  ", e)
}

// explanation adds what an entry says below its location and excerpt.
func (p *page) explanation(indent string, e *entry) {
	p.line(indent, Plain(e.headline))
	for _, identity := range e.releases {
		p.line(indent, "  ", Plain(identity))
	}
	for _, item := range e.items {
		p.labelled(indent, item.label, item.texts)
	}
	if len(e.acks) > 0 {
		p.labelled(indent, "Intended?", []string{e.ackHint})
	}
	for _, text := range e.acks {
		p.line(indent, "  ", p.paint(green, Plain(text)))
	}
}

func (p *page) coverage(r *Report) {
	if compared := r.compared(); compared != "" {
		p.line(Plain(compared))
	}
	p.labelled("", "Roots:", r.roots())
	p.labelled("", "Not read:", r.gaps())
	conclusion := Plain(r.conclusion())
	switch {
	case len(r.Findings) > 0:
		p.line(p.paint(severityStyle(r.Findings[0].Severity), conclusion))
	case r.Coverage.Unchecked > 0:
		p.line(p.paint(yellow, conclusion))
	case r.Coverage.Skipped != "":
		p.line(conclusion)
	case r.sawNoRelease():
		p.line(p.paint(yellow, conclusion), " Run `helmguard list` to see what is read.")
	default:
		p.line(p.paint(green, conclusion))
	}
	if text := r.notRendered(); text != "" {
		p.line(text)
	}
}
