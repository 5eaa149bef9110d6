package report

import (
	"strings"
)

// worthRepeating is the length up to which an item is printed again. A longer one refers to an earlier entry.
const worthRepeating = 120

func reportText(r *Report, opts Options) string {
	p := &page{Options: opts}
	for _, text := range r.uncheckedLines() {
		p.text("", yellow, text)
	}
	if p.Len() > 0 {
		p.line()
	}
	// The last text under each label.
	said := map[string]string{}
	for _, e := range r.entries(opts.Verbose) {
		for i, item := range e.items {
			text := strings.Join(item.texts, "\n")
			if said[item.label] == text && len(text) > worthRepeating && !opts.Verbose {
				e.items[i].texts = []string{"As above."}
			}
			said[item.label] = text
		}
		p.entry(e)
		p.line()
	}
	p.coverage(r)
	return p.String()
}

func (p *page) entry(e *entry) {
	color := severityStyle(e.first.Severity)
	p.text("", bold, e.headline)
	// Scripts look for the rule and the place on one line, so that one is never broken.
	label, at, clusters := e.first.Severity.String()+" "+e.first.Rule, Plain(locationText(e.first.Location)), ""
	if e.clusters != "" {
		clusters = "(" + e.clusters + ")"
	}
	if p.fits(0, joined("  ", label, at, clusters)) || clusters == "" {
		p.line(joined("  ", p.paint(color, label), at, p.paint(faint, Plain(clusters))))
	} else {
		p.line(joined("  ", p.paint(color, label), at))
		p.text("  ", faint, clusters)
	}
	for _, row := range e.excerpt(p.Width) {
		if row.marks {
			row.text = p.paint(color, row.text)
		}
		p.line("  ", p.paint(faint, row.gutter+" |"), " ", row.text)
	}
	p.explanation("  ", e)
}

// explanation adds what an entry says below its location and excerpt.
func (p *page) explanation(indent string, e *entry) {
	if e.cause != "" {
		p.text(indent, "", e.cause)
	}
	p.list(indent+"  ", e.releases)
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
		p.text("", "", compared)
	}
	p.labelled("", "Roots:", r.roots())
	p.labelled("", "Not read:", r.gaps())
	if text := r.lacksCharts(); text != "" {
		p.text("", "", text)
	}
	switch conclusion := r.conclusion(); {
	case len(r.Findings) > 0:
		p.text("", severityStyle(r.Findings[0].Severity), conclusion)
	case r.Coverage.Unchecked > 0:
		p.text("", yellow, conclusion)
	case r.Coverage.Skipped != "":
		p.text("", "", conclusion)
	case r.sawNoRelease():
		p.text("", yellow, conclusion+r.seeList(" Run `%s` to see what is read."))
	default:
		p.text("", green, conclusion)
	}
	if text := r.notRendered(); text != "" {
		p.text("", "", text)
	}
}
