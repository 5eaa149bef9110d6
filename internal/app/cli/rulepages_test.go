package cli_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/helmguard/helmguard/internal/testkit/casefile"
	"github.com/helmguard/helmguard/rules"
)

// examples names the case that each rule's page shows.
var examples = map[string]string{
	"invalid-name":              "flux/name-that-only-helm-rejects",
	"import-mismatch":           "terraform/import-id-without-namespace",
	"operator-migration":        "flux/reported-operator-migration-without-storage-namespace",
	"cluster-changed":           "terraform/provider-context-switched",
	"namespace-changed":         "layouts/path-switched-to-another-overlay",
	"release-name-changed":      "flux/target-namespace-set-to-own-namespace",
	"storage-namespace-changed": "flux/storage-namespace-added",
	"storage-driver-changed":    "terraform/helm-driver-changed",
	"owner-changed":             "terraform/address-renamed-without-moved",
	"cluster-replaced":          "terraform/reported-cluster-region-changed",
	"namespace-deleted":         "terraform/namespace-resource-retyped-to-v1",
	"release-collision":         "flux/same-release-name-shares-storage",
	"data-deleted":              "data/fullname-override-renames-claim",
	"upgrade-rejected":          "data/chart-version-in-claim-template-labels",
	"data-detached":             "data/template-renames-kept-claim",
	"resources-renamed":         "data/remote-chart-gets-fullname-override",
	"chart-changed":             "flux/chart-name-changed-on-new-flux",
	"release-replaced":          "terraform/plan-replace-on-request",
	"remote-storage-namespace":  "flux/reported-remote-storage-namespace-missing",
	"unresolved-identity":       "policy/variable-that-only-the-cluster-knows",
	"release-removed":           "flux/release-dropped-from-kustomization",
	"render-failed":             "policy/head-lists-a-missing-file",
	"unread-change":             "unchecked/unread-module-bump",
	"unused-acknowledgement":    "policy/acknowledgement-names-the-new-identity",
}

// page keeps a file of the manual equal to text, or rewrites it under -update.
func page(t *testing.T, name, text string) {
	t.Helper()
	if root := (&folder{t, projectRoot}); *update {
		root.write(name, text)
	} else if was := root.read(name); was != text {
		t.Errorf("%s is out of date; run go test ./internal/app/cli -update\n%s", name, udiff.Unified("is", "should be", was, text))
	}
}

func TestRulePages(t *testing.T) {
	t.Parallel()
	var index strings.Builder
	index.WriteString("# Rules\n\nA changed release gets one finding: the first rule of this table that applies. A collision is reported beside it. " +
		"[Policy and configuration](configuration.md) says how to acknowledge one, and how to change a severity.\n\n" +
		"An error means that the change is certain, even where its outcome is a race or unknown. " +
		"A finding that rests on an assumption is at most a warning, and names it. Severity also follows [how sure a root is](confidence.md).\n\n| rule | default | fires when |\n|---|---|---|\n")
	for _, rule := range rules.All() {
		fmt.Fprintf(&index, "| [`%s`](rules/%[1]s.md) | %s | %s |\n", rule.ID, rule.Default, rule.Title)
		t.Run(rule.ID, func(t *testing.T) {
			t.Parallel()
			page(t, "docs/rules/"+rule.ID+".md", rulePage(t, rule))
		})
	}
	page(t, "docs/rules.md", index.String())
}

func rulePage(t *testing.T, rule rules.Rule) string {
	c, err := casefile.Load(projectRoot + "/testdata/cases/" + examples[rule.ID] + ".txtar")
	if err != nil || rule.Help == "" {
		t.Fatalf("the rule needs a help text and an example: %v", err)
	}
	dir := unpack(t, c)
	args := append([]string{"--base", "HEAD~1"}, c.Args...)
	finding, _, _ := strings.Cut(run(t, dir, append([]string{manualWidth, "check"}, args...)...).stdout, "\nCompared ")
	if !strings.Contains(finding, " "+rule.ID+"  ") {
		t.Fatalf("the example does not show the rule:\n%s", finding)
	}
	text := fmt.Sprintf("# %s\n\n%s Default: %s.\n\n%s\n## Example\n\nThis change:\n\n```diff\n%s```\n\ngives:\n\n```text\n%s```\n",
		rule.ID, rule.Title, rule.Default, rule.Help, diffOf(c), finding)
	if fix := run(t, dir, append([]string{"fix", "--dry-run"}, args...)...).stdout; strings.Contains(fix, "\n+++ ") {
		text += "\n`helmguard fix` then does this:\n\n```diff\n" + fix + "```\n"
	}
	return text
}

func diffOf(c *casefile.Case) string {
	names := maps.Clone(c.Base)
	maps.Copy(names, c.Head)
	var diff strings.Builder
	for _, name := range slices.Sorted(maps.Keys(names)) {
		diff.WriteString(udiff.Unified("a/"+name, "b/"+name, string(c.Base[name]), string(c.Head[name])))
	}
	return diff.String()
}

func TestReadmeShowsTheDemo(t *testing.T) {
	t.Parallel()
	c, err := casefile.Load(projectRoot + "/examples/moved-namespace.txtar")
	if err != nil {
		t.Fatal(err)
	}
	readme := (&folder{t, projectRoot}).read("README.md")
	at := regexp.MustCompile("(?s)```text\n(.*?)```").FindStringSubmatchIndex(readme)
	finding, _, _ := strings.Cut(run(t, unpack(t, c), manualWidth, "check", "--base", "HEAD~1").stdout, "\nCompared ")
	page(t, "README.md", readme[:at[2]]+finding+readme[at[3]:])
}
