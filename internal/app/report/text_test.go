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
		"no changed file can move, rename or remove":       {ChangedFiles: 1},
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

func TestFirstLineSaysWhatIsLost(t *testing.T) {
	removal := func(cluster, name string, objects ...release.Object) release.Finding {
		f := move(cluster, "shop", "shop", name)
		f.Rule, f.Outcome, f.After, f.Changed, f.Effect = "release-removed", release.Uninstalled, nil, 0, &release.Effect{}
		f.Summary, f.AtStake = "Release shop/"+name+" is no longer declared.", &release.Stake{Objects: objects}
		return f
	}
	with := func(f release.Finding, change func(*release.Finding)) release.Finding {
		change(&f)
		return f
	}
	pvc := func(name string, fate release.Fate) release.Object {
		return release.Object{Kind: "PersistentVolumeClaim", Namespace: "shop", Name: name, Size: "1Gi", Fate: fate}
	}
	namespace := release.Object{Kind: "Namespace", Name: "shop", Fate: release.Pruned}
	a, b := removal("east", "a", pvc("a", release.Deleted), namespace), removal("east", "b", pvc("b", release.Deleted), pvc("c", release.LeftBehind), namespace)
	for want, findings := range map[string][]release.Finding{
		"Uninstalls release shop/a and deletes PVC a (1Gi) and Namespace shop.":        {a},
		"Uninstalls 2 releases and deletes 2 PVCs and Namespace shop.":                 {a, b},
		"Uninstalls release shop/a in 2 clusters and deletes 2 PVCs and 2 Namespaces.": {a, removal("west", "a", a.AtStake.Objects...)},
		"Uninstalls release shop/a and deletes at least 2 PVCs.":                       {removal("east", "a", pvc("a", release.Deleted), pvc("db-*", release.Deleted))},
		"Uninstalls release shop/a.":                                                   {removal("east", "a", pvc("a", release.LeftBehind))},
		"Uninstalls release shop/a; no data is lost.":                                  {with(removal("east", "a"), func(f *release.Finding) { f.AtStake.Stateless = true })},
		"Uninstalls release shop/a, and may delete its PVCs.":                          {with(removal("east", "a"), func(f *release.Finding) { f.AtStake.Unknown = "no chart" })},
		"May uninstall release shop/a and delete PVC a (1Gi).":                         {with(removal("east", "a", pvc("a", release.Deleted)), func(f *release.Finding) { f.Effect.Race = true })},
		"Leaves release shop/a running with nothing to manage it.":                     {with(removal("east", "a"), func(f *release.Finding) { f.Outcome = release.Orphaned })},
	} {
		out := render(t, report.Text, &report.Report{Findings: findings}, report.Options{})
		if first, _, _ := strings.Cut(out, "\n"); first != want {
			t.Errorf("got  %s\nwant %s", first, want)
		}
	}
}

func TestTextFitsItsWidth(t *testing.T) {
	r := sample()
	r.Findings[0].Location.Path = "apps/a/folder/that/is/deep/kustomization.yaml"
	inv := &release.Inventory{Releases: []release.Release{*r.Findings[0].After, *r.Findings[5].Before}, Roots: r.Coverage.Roots, Gaps: r.Coverage.Gaps}
	inv.Releases[0].Declared.Path = strings.Repeat("folder/", 40) + "release.yaml"
	words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	for width := 84; width < 140; width += 7 {
		var list strings.Builder
		if err := report.WriteInventory(&list, report.Text, inv, report.Options{Width: width}); err != nil || !strings.Contains(list.String(), "/release.yaml:4") {
			t.Errorf("the list lost the end of a path, or %v:\n%s", err, &list)
		}
		out := render(t, report.Text, r, report.Options{Width: width})
		for line := range strings.Lines(out + list.String()) {
			if len(line) > width+1 {
				t.Errorf("at width %d: %s", width, line)
			}
		}
		if words(out) != words(render(t, report.Text, r, report.Options{})) {
			t.Errorf("wrapping at %d changes the words:\n%s", width, out)
		}
	}
}
