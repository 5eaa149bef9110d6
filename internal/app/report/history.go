package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/helmguard/helmguard/release"
	"github.com/helmguard/helmguard/rules"
)

// History is what a check would have said on each of many commits.
type History struct {
	// Checked counts the commits; Commits holds those with something to say, newest first.
	Checked int
	Commits []Commit
	// Stopped says why older commits were not checked.
	Stopped string
	// Unseen is what the newest commit holds, and is set only if no commit showed a release.
	Unseen *release.Inventory
	// Fetched is set where other repositories were downloaded.
	Fetched bool
}

// Commit is one commit against its first parent.
type Commit struct {
	ID, Subject string
	Findings    []release.Finding
	// Failure says why the commit could not be checked.
	Failure string
}

// total is how often one rule fired.
type total struct {
	Rule     string `json:"rule"`
	Errors   int    `json:"errors"`
	Warnings int    `json:"warnings"`
	Notes    int    `json:"notes"`
	Commits  int    `json:"commits"`
}

func (h *History) totals() []total {
	var findings []release.Finding
	for _, commit := range h.Commits {
		findings = append(findings, commit.Findings...)
	}
	totals := each(distinct(findings, ruleOf), func(rule string) total {
		ofRule := func(f release.Finding) bool { return f.Rule == rule }
		of := func(severity release.Severity) int {
			return count(findings, func(f release.Finding) bool { return ofRule(f) && f.Severity == severity })
		}
		commits := count(h.Commits, func(c Commit) bool { return slices.ContainsFunc(c.Findings, ofRule) })
		return total{rule, of(release.Error), of(release.Warning), of(release.Note), commits}
	})
	slices.SortFunc(totals, func(a, b total) int {
		return cmp.Or(b.Errors-a.Errors, b.Warnings-a.Warnings, b.Notes-a.Notes, cmp.Compare(a.Rule, b.Rule))
	})
	return totals
}

func ruleOf(f release.Finding) string { return f.Rule }

func (c Commit) fails() bool     { return len(c.Findings) > 0 && c.Findings[0].Severity == release.Error }
func (c Commit) unchecked() bool { return c.Failure != "" }

// WriteHistory prints a history, as JSON or else as text.
func WriteHistory(w io.Writer, format Format, h *History, opts Options) error {
	if format == JSON {
		return WriteJSON(w, newJSONHistory(h))
	}
	return writeString(w, historyText(h, opts))
}

type jsonHistory struct {
	Version   int          `json:"version"`
	Checked   int          `json:"checked"`
	Failing   int          `json:"failing"`
	Unchecked int          `json:"unchecked"`
	Stopped   string       `json:"stopped,omitempty"`
	NoRelease *jsonUnseen  `json:"noReleaseSeen,omitempty"`
	Commits   []jsonCommit `json:"commits"`
	Totals    []total      `json:"totals"`
}

type jsonUnseen struct {
	Gaps      []jsonGap `json:"gaps"`
	Unreached []jsonGap `json:"unreached"`
}

type jsonCommit struct {
	Commit   string        `json:"commit"`
	Subject  string        `json:"subject"`
	Findings []jsonFinding `json:"findings"`
	Failure  string        `json:"failure,omitempty"`
}

func newJSONHistory(h *History) jsonHistory {
	var unseen *jsonUnseen
	if h.Unseen != nil {
		unseen = &jsonUnseen{each(h.Unseen.Gaps, newJSONGap), each(h.Unseen.Unreached, newJSONGap)}
	}
	return jsonHistory{
		NoRelease: unseen, Version: jsonVersion, Checked: h.Checked, Failing: count(h.Commits, Commit.fails), Unchecked: count(h.Commits, Commit.unchecked),
		Stopped: h.Stopped, Totals: h.totals(),
		Commits: each(h.Commits, func(c Commit) jsonCommit {
			return jsonCommit{c.ID, c.Subject, each(c.Findings, newJSONFinding), c.Failure}
		}),
	}
}

func historyText(h *History, opts Options) string {
	p := &page{Options: opts}
	for _, commit := range h.Commits {
		label, color, what := "skipped", yellow, commit.Failure
		if !commit.unchecked() {
			label, color, what = commit.Findings[0].Severity.String(), severityStyle(commit.Findings[0].Severity), summarizeRules(commit.Findings)
		}
		label = fmt.Sprintf("%.10s %-7s", commit.ID, label)
		if both := what + "  " + commit.Subject; p.fits(len(label)+1, both) {
			p.line(p.paint(color, label), " ", Plain(both))
		} else {
			p.after("", color, label, "", what)
			p.text("  ", faint, commit.Subject)
		}
	}
	if totals := h.totals(); len(totals) > 0 {
		p.line()
		table := tabwriter.NewWriter(p, 0, 0, 2, ' ', 0)
		_, _ = fmt.Fprintln(table, "RULE\tERRORS\tWARNINGS\tNOTES\tCOMMITS")
		for _, t := range totals {
			_, _ = fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\n", t.Rule, t.Errors, t.Warnings, t.Notes, t.Commits)
		}
		_ = table.Flush()
		p.line()
	}
	closing := fmt.Sprintf("%d of %s would have failed the check.", count(h.Commits, Commit.fails), counted(h.Checked, "commit"))
	color := bold
	if h.Unseen != nil {
		if p.unseen(h.Unseen, h.Fetched); !slices.ContainsFunc(h.Commits, Commit.fails) {
			closing = ""
		}
		closing, color = joined(" ", closing, fmt.Sprintf("No Helm release was seen in %s, so none was checked.", counted(h.Checked, "commit"))), yellow
	}
	if skipped := count(h.Commits, Commit.unchecked); skipped > 0 {
		closing += fmt.Sprintf(" %d could not be checked.", skipped)
	}
	p.text("", color, joined(" ", closing, h.Stopped))
	return p.String()
}

// unseen adds what may hide the releases of a repository, and what would show them.
func (p *page) unseen(inv *release.Inventory, fetched bool) {
	few := func(gaps []release.Gap) []string { return atMost(maxGaps, each(gaps, gapText)) }
	p.section("Not read:", few(inv.Gaps))
	p.section("Not reached by any root:", few(inv.Unreached))
	var steps []string
	if len(inv.Gaps) > 0 && !fetched {
		steps = append(steps, "For what is in other repositories, add --fetch, or --source URL=DIR for each local clone.")
	}
	if len(inv.Unreached) > 0 || len(inv.Gaps) == 0 {
		steps = append(steps, "Name the folders that Flux, Argo CD, Helmfile or Terraform applies in .helmguard.yaml: see "+rules.Manual+"configuration.md")
	}
	if len(inv.Gaps)+len(inv.Unreached) == 0 {
		steps = append(steps, "Only Flux, Argo CD, Helmfile, Terraform, Terragrunt and Pulumi are read. Releases of other tools are not seen.")
	}
	if len(inv.Gaps) > maxGaps || len(inv.Unreached) > maxGaps {
		steps = append(steps, "The command `list` names all that was not read.")
	}
	p.section("To see the releases:", steps)
}

// summarizeRules names each rule once, with its first release.
func summarizeRules(findings []release.Finding) string {
	var parts []string
	for _, rule := range distinct(findings, ruleOf) {
		subjects := distinct(findings, func(f release.Finding) string {
			if f.Rule != rule {
				return ""
			}
			return cmp.Or(f.Pattern, f.Location.Path)
		})
		part := rule + " " + subjects[0]
		if len(subjects) > 1 {
			part += fmt.Sprintf(" and %d more", len(subjects)-1)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}
