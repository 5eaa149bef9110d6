package report_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/helmguard/helmguard/internal/app/report"
	"github.com/helmguard/helmguard/release"
)

func TestSeeingNothingDiffersFromClean(t *testing.T) {
	for want, coverage := range map[string]report.Coverage{
		"No findings.": {ChangedFiles: 1, Releases: &release.Counts{Base: 1, Head: 1}},
		"No Helm release was seen, so nothing was checked": {ChangedFiles: 1, Releases: &release.Counts{}},
		"no changed file bears on a release's identity":    {ChangedFiles: 1},
		"Nothing to compare: a tag was pushed":             {Skipped: "a tag was pushed"},
	} {
		for _, format := range []report.Format{report.Text, report.Markdown, report.GitHub, report.SARIF} {
			out := render(t, format, &report.Report{Coverage: coverage}, report.Options{})
			if !strings.Contains(strings.ReplaceAll(out, "findings\n", "findings."), want) {
				t.Errorf("%s lacks %q:\n%s", format, want, out)
			}
		}
	}
}

func TestMarkerStandsUnderItsSubject(t *testing.T) {
	long := strings.Repeat("x", 100)
	for _, c := range []struct {
		line       string
		start, end int
		want       string
	}{
		{"\tname = \"db\"", 9, 13, "    name = \"db\"\n    |            ^^^^"},
		{"名前: db", 5, 7, "名前: db\n    |       ^^"},
		{"e\u0301\x1b: db", 6, 8, "e\u0301\\x1b: db\n    |        ^^"},
		{"  name: db  ", 0, 0, "  name: db\n    |   ^^^^^^^^"},
		{"name: db", 7, 0, "name: db\n    |       ^^"},
		{"name:", 40, 50, "name:\n    | ^^^^^"},
		{long + "db" + long, 101, 103, "..." + long[:60] + "db" + long[:60] + "...\n    | " + strings.Repeat(" ", 63) + "^^"},
	} {
		f := rename()
		f.Excerpt, f.Location.Column, f.Location.EndColumn = c.line, c.start, c.end
		if out := render(t, report.Text, &report.Report{Findings: []release.Finding{f}}, report.Options{}); !strings.Contains(out, "9 | "+c.want+"\n") {
			t.Errorf("want\n  9 | %s\ngot\n%s", c.want, out)
		}
	}
}

func TestWildcardStandsOnlyForOneMove(t *testing.T) {
	a, b := move("east", "shop", "store", "a"), move("east", "shop", "store", "b")
	intended := rename()
	intended.Severity, intended.Policy = release.Note, &release.Policy{}
	for name, c := range map[string]struct {
		findings []release.Finding
		want     string
	}{
		"two releases":           {[]release.Finding{a, b}, "shop/*"},
		"beside an intended one": {[]release.Finding{a, intended, b}, "shop/*"},
		"one in two clusters":    {[]release.Finding{a, move("west", "shop", "store", "a")}, "shop/a"},
		"two destinations":       {[]release.Finding{a, b, move("east", "shop", "lab", "c")}, "shop/a"},
		"beside a rename":        {[]release.Finding{a, b, rename()}, "shop/a"},
	} {
		for range 2 {
			if got := report.NewPatterns(c.findings).For(&a); got != c.want {
				t.Errorf("%s: got %s, want %s", name, got, c.want)
			}
			slices.Reverse(c.findings)
		}
	}
}
