package report

import (
	"fmt"
	"strings"

	"github.com/helmguard/helmguard/release"
)

// tally returns the number of findings of each severity in words.
func (r *Report) tally() string {
	var parts []string
	for severity := release.Error; severity >= release.Note; severity-- {
		// Intended and unchecked changes are counted on their own, below.
		n := count(r.Findings, func(f release.Finding) bool {
			return f.Severity == severity && (severity > release.Note || f.Rule != unreadRule && f.Policy == nil)
		})
		if n > 0 {
			parts = append(parts, counted(n, severity.String()))
		}
	}
	if n := count(r.Findings, func(f release.Finding) bool { return f.Policy != nil && f.Rule != unreadRule }); n > 0 {
		parts = append(parts, counted(n, "intended change"))
	}
	if n := r.Coverage.Unchecked; n > 0 {
		parts = append(parts, counted(n, "change")+" not checked")
	}
	return strings.Join(parts, ", ")
}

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
		current = append(current, counted(untouched, "gap")+" that this change does not touch"+r.seeList(": see `%s`"))
	}
	return current
}

// seeList returns a text with the command that lists the releases in it, and "" if there is none.
func (r *Report) seeList(format string) string {
	if r.Next.List == "" {
		return ""
	}
	return fmt.Sprintf(format, r.Next.List)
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
		return "No findings: no changed file can move, rename or remove a Helm release."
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

// lacksCharts is the line about the findings whose stake takes a chart that was not downloaded, or "".
func (r *Report) lacksCharts() string {
	names := distinct(r.Findings, func(f release.Finding) string {
		if f.AtStake == nil || !f.AtStake.LacksChart {
			return ""
		}
		return releaseName(&f)
	})
	switch len(names) {
	case 0:
		return ""
	case 1:
		return "The chart of " + names[0] + " is not in the repository: --fetch gets it, and names its PVCs."
	default:
		return "The charts of " + counted(len(names), "release") + " are not in the repository: --fetch gets them, and names their PVCs."
	}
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

// Abbreviated returns as much of a commit's id as a report shows.
func Abbreviated(id string) string { return id[:min(len(id), 12)] }

func sideName(side string) string {
	switch side {
	case WorkTree, Index, EmptyTree:
		return "the " + side
	default:
		return Abbreviated(side)
	}
}

// roots names the first few roots in one text, and returns none if there are none.
func (r *Report) roots() []string {
	names := distinct(r.Coverage.Roots, func(root release.Root) string { return fmt.Sprintf("%s (%s)", rootName(root.Name), root.Tool.Title()) })
	if names == nil {
		return nil
	}
	return []string{strings.Join(atMost(maxClusters, names), ", ")}
}

func gapText(gap release.Gap) string {
	return joined(": ", gap.Path, gap.Reason)
}
