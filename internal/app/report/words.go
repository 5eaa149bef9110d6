package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/helmguard/helmguard/release"
)

// each converts every item. Its result is never nil, which JSON would print as null.
func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func count[T any](items []T, is func(T) bool) (n int) {
	for _, item := range items {
		if is(item) {
			n++
		}
	}
	return n
}

// distinct returns each text that the items give once, in order, and no empty one.
func distinct[T any](items []T, text func(T) string) []string {
	var texts []string
	seen := map[string]bool{"": true}
	for _, item := range items {
		if t := text(item); !seen[t] {
			seen[t] = true
			texts = append(texts, t)
		}
	}
	return texts
}

func itself(text string) string { return text }

// atMost cuts a list to limit items, and says how many it left out.
func atMost(limit int, items []string) []string {
	if len(items) <= limit+1 {
		return items
	}
	return append(items[:limit:limit], fmt.Sprintf("and %d more", len(items)-limit))
}

// counted returns a number with its noun, such as "2 errors".
func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// joined joins the parts that are not empty.
func joined(separator string, parts ...string) string {
	return strings.Join(distinct(parts, itself), separator)
}

// subject returns the release as head declares it, else as base did, else nil.
func subject(f *release.Finding) *release.Release { return cmp.Or(f.After, f.Before) }

func via(f *release.Finding) []string {
	if r := subject(f); r != nil {
		return r.Via
	}
	return nil
}

// outcomeWords says in a phrase what happens to the release.
func outcomeWords(outcome release.Outcome) string {
	switch outcome {
	case release.Reinstalled:
		return "reinstalled, with downtime"
	case release.Orphaned:
		return "left running, unmanaged"
	case release.Missing:
		return "removed, and not brought back"
	case release.Fails:
		return "the apply fails"
	case release.DataDeleted:
		return "data is deleted"
	case release.DataDetached:
		return "data is left behind"
	case release.UnknownOutcome:
		return "not known"
	case release.NoOutcome:
		return "no release is touched"
	default:
		return string(outcome)
	}
}

// locationText returns PATH:LINE:COLUMN, as far as it is known.
func locationText(at release.Location) string {
	text := at.String()
	if at.Line > 0 && at.Column > 0 {
		text += fmt.Sprintf(":%d", at.Column)
	}
	if at.InBase {
		text += " (deleted)"
	}
	return text
}

// tally returns the number of findings of each severity in words.
func (r *Report) tally() string {
	var parts []string
	for severity := release.Error; severity >= release.Note; severity-- {
		n := r.Count(severity)
		if severity == release.Note {
			// Unchecked changes are counted on their own, below.
			n -= count(r.Unread(), func(f *release.Finding) bool { return f.Severity == release.Note })
		}
		if n > 0 {
			parts = append(parts, counted(n, severity.String()))
		}
	}
	if n := r.Coverage.Unchecked; n > 0 {
		parts = append(parts, counted(n, "change")+" not checked")
	}
	return strings.Join(parts, ", ")
}

// unreadRule is the rule of what was not checked.
const unreadRule = "unread-change"

// Unread returns the findings about what was not checked.
func (r *Report) Unread() []*release.Finding {
	var unread []*release.Finding
	for i := range r.Findings {
		if r.Findings[i].Rule == unreadRule {
			unread = append(unread, &r.Findings[i])
		}
	}
	return unread
}

// uncheckedLines names what was not checked, which a report for people starts with.
func (r *Report) uncheckedLines() []string {
	return atMost(maxGaps, distinct(r.Unread(), func(f *release.Finding) string { return strings.TrimSuffix(f.Summary, ".") }))
}

// gaps lists those of this check, and counts those that the change does not touch.
func (r *Report) gaps() []string {
	touched := map[string]bool{}
	for _, f := range r.Unread() {
		touched[f.Location.Path] = true
	}
	var current []string
	untouched := 0
	for _, gap := range r.Coverage.Gaps {
		if gap.Current {
			current = append(current, gapText(gap))
		} else if !touched[gap.Path] {
			untouched++
		}
	}
	if current = atMost(maxGaps, current); untouched > 0 {
		current = append(current, counted(untouched, "gap")+" that this change does not touch: see `helmguard list`")
	}
	return current
}

// conclusion is the report's last line. It tells a clean check from one that saw nothing.
func (r *Report) conclusion() string {
	switch counts := r.Coverage.Releases; {
	case len(r.Findings)+r.Coverage.Unchecked > 0:
		return r.tally() + "."
	case r.Coverage.Skipped != "":
		return "Nothing to compare: " + sentence(r.Coverage.Skipped)
	case r.sawNoRelease():
		return "No Helm release was seen, so nothing was checked."
	case counts == nil:
		return "No findings: no changed file bears on a release's identity."
	default:
		return "No findings."
	}
}

// notRendered is the line about the upgrades that took a chart which was not at hand, or "".
func (r *Report) notRendered() string {
	if n := r.Coverage.NotRendered; n > 0 && r.Coverage.OnlyImages {
		return counted(n, "image bump") + " not rendered: --pull-charts gets the charts for those too."
	} else if n > 0 {
		return counted(n, "upgrade") + " not rendered: --fetch gets the charts, and checks what they do to data."
	}
	return ""
}

func (r *Report) sawNoRelease() bool {
	return r.Coverage.Unchecked == 0 && r.Coverage.Releases != nil && *r.Coverage.Releases == release.Counts{}
}

// compared says in a sentence which two states were compared, and how much they hold.
func (r *Report) compared() string {
	if r.Head == EmptyTree {
		return ""
	}
	parts := []string{counted(r.Coverage.ChangedFiles, "changed file")}
	if counts := r.Coverage.Releases; counts != nil {
		parts = append(parts, fmt.Sprintf("%s before and %d after", counted(counts.Base, "release"), counts.Head))
	}
	return fmt.Sprintf("Compared %s with %s: %s.", sideName(r.Base), sideName(r.Head), strings.Join(parts, ", "))
}

func sideName(side string) string {
	const abbreviated = 12
	switch side {
	case WorkTree, Index, EmptyTree:
		return "the " + side
	default:
		return side[:min(len(side), abbreviated)]
	}
}

// roots names the first few roots in one text, and returns none if there are none.
func (r *Report) roots() []string {
	names := distinct(r.Coverage.Roots, func(root release.Root) string { return fmt.Sprintf("%s (%s)", root.Name, root.Tool) })
	if names == nil {
		return nil
	}
	return []string{strings.Join(atMost(maxClusters, names), ", ")}
}

func gapText(gap release.Gap) string {
	return joined(": ", gap.Path, gap.Reason)
}

// withPathAndLine returns a location with a path and a line, which code scanning and
// annotations insist on. A finding about a commit message may have no file,
// and is put on the configuration's, where policy is written too.
func withPathAndLine(at release.Location) release.Location {
	if at.Path == "" || at.Path == "." {
		at.Path = ".helmguard.yaml"
	}
	if at.Line < 1 {
		return release.Location{Path: at.Path, Line: 1, InBase: at.InBase}
	}
	return at
}

// paragraph says all about one finding in a paragraph, for the formats that do not group.
func paragraph(f *release.Finding) string {
	parts := []string{f.Message()}
	if cluster := clusterName(f); cluster != "" {
		parts = append(parts, "Cluster: "+cluster+".")
	}
	if f.AtStake != nil && f.AtStake.Summary != "" {
		parts = append(parts, "At stake: "+sentence(f.AtStake.Summary))
	}
	if f.Policy != nil {
		parts = append(parts, "Intended: "+sentence(policyText(f)))
	} else {
		parts = append(parts, f.Remedy)
	}
	if NeedsAcknowledgement(f) {
		parts = append(parts, "If it is intended, add the comment `"+commentKeyword+f.Pattern+"`.")
	}
	return Plain(joined(" ", parts...))
}

func sentence(text string) string {
	return strings.TrimSuffix(text, ".") + "."
}
