package report

import (
	"cmp"
	"fmt"
	"html"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/kube"
	"github.com/helmguard/helmguard/internal/shared/prose"
	"github.com/helmguard/helmguard/release"
	"github.com/helmguard/helmguard/rules"
)

// maxRows is how many releases the table at the top names.
const maxRows = 25

// MarkdownText returns a report in the format [Markdown]: a table, what to paste, and each entry folded.
func MarkdownText(r *Report, opts Options) string {
	entries := r.entries(opts.Verbose)
	footer := coverageMarkdown(r)
	if opts.MaxBytes > 0 && len(footer) > opts.MaxBytes/4 {
		footer = Prose(r.compared() + " Not read: " + counted(len(r.Coverage.Gaps), "gap") + ".")
	}
	room := func(used int) bool {
		return opts.MaxBytes == 0 || used+len(cutNotice(len(entries), opts.RunURL))+len(footer) < opts.MaxBytes
	}
	out := "### helmguard: " + Prose(strings.TrimSuffix(r.conclusion(), ".")) + "\n\n"
	for _, section := range []string{tableMarkdown(entries), pasteMarkdown(entries)} {
		if room(len(out) + len(section)) {
			out += section
		}
	}
	body := []byte(out)
	for i, e := range entries {
		section := entryMarkdown(e)
		if !room(len(body) + len(section)) {
			body = append(body, cutNotice(len(entries)-i, opts.RunURL)...)
			break
		}
		body = append(body, section...)
	}
	return strings.TrimRight(string(body)+footer, "\n") + "\n"
}

func cutNotice(left int, runURL string) string {
	log := "the log"
	if runURL != "" {
		log = "[the log of the run](" + runURL + ")"
	}
	return fmt.Sprintf("**%s did not fit here.** See %s.\n\n", counted(left, "more cause"), log)
}

// cellEscaper keeps a text in its cell. A bar ends one even inside a code span.
var cellEscaper = strings.NewReplacer(`\|`, `\\x7c`, "|", `\|`)

// tableMarkdown gives a row to each release of each entry, however many clusters have it.
func tableMarkdown(entries []*entry) string {
	var rows []string
	for _, e := range entries {
		byName := groupBy(e.findings, rowName)
		for _, name := range distinct(e.findings, rowName) {
			cells := []string{code(name), happening(byName[name]), Prose(loss(byName[name]))}
			if clusters := distinct(byName[name], clusterName); len(clusters) > 1 {
				cells[0] += " in " + counted(len(clusters), "cluster")
			}
			rows = append(rows, "| "+strings.Join(each(cells, cellEscaper.Replace), " | ")+" |\n")
		}
	}
	if len(rows) == 0 {
		return ""
	}
	if left := len(rows) - maxRows; left > 1 {
		rows = append(rows[:maxRows], fmt.Sprintf("| and %d more | | |\n", left))
	}
	return "| Release | What happens | What is lost |\n|---|---|---|\n" + strings.Join(rows, "") + "\n"
}

// rowName is a finding's release, or the file of one that is about none.
func rowName(f *release.Finding) string {
	if subject(f) == nil {
		return cmp.Or(f.Location.Path, ".")
	}
	return releaseName(f)
}

var outcomeWords = map[release.Outcome]string{
	release.Reinstalled: "reinstalled", release.Uninstalled: "uninstalled", release.Missing: "removed, and not reinstalled",
	release.Orphaned: "left running, unmanaged", release.Fails: "broken at its next deployment",
	release.DataDetached: "started on an empty volume",
}

// happening is the cell that says how bad a finding is, and what the change does.
func happening(findings []*release.Finding) string {
	f := findings[0]
	label, outcome := f.Severity.String(), outcomeWords[f.Outcome]
	switch {
	case f.Policy != nil:
		label = "intended"
	case f.Rule == unreadRule && f.Severity == release.Note:
		return Prose(f.Summary)
	}
	switch {
	case subject(f) == nil || outcome == "":
		return fmt.Sprintf("**%s.** %s", capital(label), Prose(mainSummary(f)))
	case !isCertain(f):
		outcome = "may be " + outcome
	}
	cause := summaryWith("it", f)
	return fmt.Sprintf("**%s: %s.** %s", capital(label), outcome, Prose(cause))
}

// loss is the cell that says what the findings about one release delete.
func loss(findings []*release.Finding) string {
	f := findings[0]
	lost, unknown := prose.And(lostObjects(findings)), f.AtStake != nil && f.AtStake.Unknown != ""
	switch {
	case lost != "" && unknown:
		return lost + ", and maybe more"
	case lost != "":
		return lost
	case f.Outcome == release.UnknownOutcome || f.Outcome == release.DataDeleted || kube.Uninstalls(f.Outcome) && f.AtStake == nil:
		return "not known"
	case unknown:
		return "any PVCs that its chart made"
	case f.AtStake != nil && len(f.AtStake.Objects) > 0:
		return "no data, but " + f.AtStake.Known
	case kube.Uninstalls(f.Outcome):
		return "no data"
	default:
		return "nothing"
	}
}

// pasteMarkdown gives every acknowledgement in one block.
func pasteMarkdown(entries []*entry) string {
	var patterns []string
	for _, e := range entries {
		patterns = append(patterns, e.patterns...)
	}
	if patterns == nil {
		return ""
	}
	lines := each(distinct(patterns, itself), func(pattern string) string { return clipped(Trailer(pattern)) })
	return "**Intended?** " + descriptionHint + "\n\n" + Fenced("text", lines...) + "\n"
}

func entryMarkdown(e *entry) string {
	var out strings.Builder
	// The summary is HTML, in which GitHub also leaves code alone.
	fmt.Fprintf(&out, "<details><summary>%s <code>%s</code>", e.first.Severity, e.first.Rule)
	if names := distinct(e.findings, rowName); len(names) > 1 {
		out.WriteString(" of " + counted(len(names), "release"))
	} else if subject(e.first) != nil {
		fmt.Fprintf(&out, " of <code>%s</code>", html.EscapeString(clipped(names[0])))
	}
	if e.first.Location.Path != "" {
		fmt.Fprintf(&out, " at <code>%s</code>", html.EscapeString(clipped(locationText(e.first.Location))))
	}
	out.WriteString("</summary>\n\n" + Prose(joined(" ", e.headline, e.cause)))
	if e.clusters != "" {
		out.WriteString(" (" + Prose(e.clusters) + ")")
	}
	out.WriteString("\n\n")
	if rows := e.excerpt(0); rows != nil {
		out.WriteString(Fenced("text", each(rows, func(r row) string { return r.gutter + " | " + r.text })...) + "\n")
	}
	if len(e.releases) > 0 {
		out.WriteString(Fenced("text", each(e.releases, clipped)...) + "\n")
	}
	for _, item := range e.items {
		if item.label == keepLabel {
			out.WriteString(stepsMarkdown(item.texts[:len(item.texts)-1]))
		} else {
			out.WriteString(listItem(item.label, item.texts))
		}
	}
	fmt.Fprintf(&out, "\n[About this rule](%s)\n\n</details>\n\n", rules.Rule{ID: e.first.Rule}.URL())
	return out.String()
}

// stepsMarkdown takes steps that are numbered already.
func stepsMarkdown(steps []string) string {
	return fmt.Sprintf("- **%s** ([recipes](%s))\n  %s\n", keepLabel, keepingData, strings.Join(each(steps, Prose), "\n  "))
}

func coverageMarkdown(r *Report) string {
	text := ""
	if compared := joined(" ", r.compared(), r.lacksCharts(), r.notRendered()); compared != "" {
		text = Prose(compared) + "\n\n"
	}
	return text + listItem("Roots:", r.roots()) + listItem("Not read:", r.gaps())
}

func listItem(label string, texts []string) string {
	switch len(texts) {
	case 0:
		return ""
	case 1:
		return "- **" + label + "** " + Prose(texts[0]) + "\n"
	default:
		return "- **" + label + "**\n  - " + strings.Join(each(texts, Prose), "\n  - ") + "\n"
	}
}
