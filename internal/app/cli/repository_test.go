package cli_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/helmguard/helmguard/internal/app/cli"
)

const syncsApps = `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps, namespace: flux-system}
spec:
  path: ./apps
  prune: true
  sourceRef: {kind: GitRepository, name: flux-system}
`

// fleet returns a repository whose one commit deploys shop/web.
func fleet(t *testing.T, flags ...string) *folder {
	f := newFolder(t, flags...)
	f.commit("deploy", "clusters/prod/apps.yaml", syncsApps,
		"apps/kustomization.yaml", "resources:\n  - web.yaml\n", "apps/web.yaml", helmRelease("shop", "web"))
	return f
}

func (f *folder) found(args ...string) []string {
	f.t.Helper()
	var lines []string
	for _, finding := range f.run(nil, append([]string{"check", "--format", "json"}, args...)...).findings(f.t) {
		lines = append(lines, finding.String())
	}
	return lines
}

func (f *folder) finds(want string, args ...string) {
	f.t.Helper()
	if got := strings.Join(f.found(args...), "; "); got != want {
		f.t.Errorf("check %v finds %q, want %q", args, got, want)
	}
}

const webMoved = "namespace-changed error reinstalled apps/web.yaml:5"

func TestSidesOfACheck(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"sha1", "sha256"} {
		f := fleet(t, "--object-format="+format)
		f.write("apps/web.yaml", helmRelease("store", "web"))
		f.finds(webMoved)
		f.finds("", "--staged")
		f.git("switch", "--quiet", "--create", "topic")
		f.git("add", "--all")
		f.finds(webMoved, "--staged")
		f.commit("move")
		f.git("switch", "--quiet", "main")
		f.commit("elsewhere", "apps/kustomization.yaml", "namePrefix: blue-\nresources:\n  - web.yaml\n")
		f.finds(webMoved, "--head", "topic")
		f.git("switch", "--quiet", "topic")
		f.finds(webMoved)
		f.commit("agreed\n\nHelmguard-Replace: shop/web")
		f.finds("namespace-changed note reinstalled apps/web.yaml:5")
	}
}

func TestUntrackedFilesCountUnlessIgnored(t *testing.T) {
	t.Parallel()
	f := fleet(t)
	f.write("apps/kustomization.yaml", "resources:\n  - web.yaml\n  - new.yaml\n")
	f.write("apps/new.yaml", helmRelease("shop", "cache"))
	f.finds("")
	f.write(".gitignore", "new.yaml\n")
	f.finds("render-failed warning fails apps/kustomization.yaml:3")
}

func TestPathsNarrowTheReport(t *testing.T) {
	t.Parallel()
	f := fleet(t)
	f.commit("more", "docs/notes.txt", "text\n")
	f.write("apps/web.yaml", helmRelease("store", "web"))
	f.finds(webMoved, "clusters/prod")
	f.finds("", "docs")
	f.run(nil, "check", "-C", "apps", "web.yaml").says(t, cli.ExitFindings, "apps/web.yaml:5")
	f.run(nil, "check", "--fail-on", "never").says(t, cli.ExitClean, "namespace-changed")
}

func TestRepairIsJudgedAgainstWhatLastBuilt(t *testing.T) {
	t.Parallel()
	f := fleet(t)
	f.commit("move and break", "apps/web.yaml", helmRelease("store", "web"), "apps/kustomization.yaml", "resources:\n  - web.yaml\n  - gone.yaml\n")
	f.finds("render-failed warning fails apps/kustomization.yaml:3", "--base", "HEAD~1")
	f.commit("still broken", "apps/kustomization.yaml", "resources:\n  - web.yaml\n  - lost.yaml\n")
	f.finds("unread-change note unknown apps/kustomization.yaml:3", "--base", "HEAD~1")
	f.commit("repair", "apps/kustomization.yaml", "resources:\n  - web.yaml\n")
	f.finds(webMoved, "--base", "HEAD~1")
}

func TestBadUsage(t *testing.T) {
	t.Parallel()
	f := fleet(t)
	for want, args := range map[string][]string{
		"not a git repository":        {"check", "-C", t.TempDir()},
		"is not a folder":             {"check", "-C", "nowhere"},
		"unknown flag: --bse":         {"check", "--bse", "HEAD"},
		"use error, warning, note":    {"check", "--fail-on", "loud"},
		"would approve every release": {"check", "--replace", "*/*"},
		"outside the repository":      {"check", "../other"},
		"in neither base nor head":    {"check", "aps"},
		"missing.yaml":                {"check", "--config", "missing.yaml"},
		`--rev: "later"`:              {"list", "--rev", "later"},
		`did you mean "invalid-name"`: {"explain", "invalid-nme"},
		`unknown command "dos"`:       {"completion", "dos"},
		"not a revision or range":     {"history", "a..b"},
	} {
		f.run(nil, args...).says(t, cli.ExitFailure, want)
	}
}

func TestHistory(t *testing.T) {
	t.Parallel()
	f := fleet(t)
	move := f.commit("move", "apps/web.yaml", helmRelease("store", "web"))
	f.commit("notes", "README.md", "text\n")
	f.commit("rename\n\nHelmguard-Replace: store/web", "apps/web.yaml", helmRelease("store", "site"))
	f.run(nil, "history").says(t, cli.ExitClean, move[:10]+" error   namespace-changed shop/web  move", "1 of 4 commits would have failed")
	var history struct {
		Checked, Failing int
		Commits          []struct{ Findings []finding }
	}
	if err := json.Unmarshal([]byte(f.run(nil, "history", "-n", "2", "--format", "json").stdout), &history); err != nil {
		t.Fatal(err)
	}
	if history.Checked != 2 || history.Failing != 0 || len(history.Commits) != 1 || history.Commits[0].Findings[0].Severity != "note" {
		t.Errorf("the last two commits give %+v", history)
	}
	f.checkout(f.git("rev-parse", "HEAD"), 2).run(nil, "history").says(t, cli.ExitClean, "of 1 commit", "shallow")
}

func TestListSaysWhyAFileIsNotReached(t *testing.T) {
	t.Parallel()
	f := fleet(t)
	f.commit("more", "apps/cache.yaml", helmRelease("shop", "cache"), "attic/blog.yaml", helmRelease("shop", "blog"))
	f.run(nil, "list", "--verbose").says(t, cli.ExitClean, "HelmRelease/shop/web", "clusters/prod > flux-system/apps",
		"apps/kustomization.yaml does not lead to it", "no Kustomization's path leads to it", "1 release in 1 root")
}

func TestMissingContent(t *testing.T) {
	t.Parallel()
	f := fleet(t)
	f.commit("large", "apps/crds.yaml", "kind: CustomResourceDefinition\nmetadata: {name: big}\n", "apps/kustomization.yaml", "resources:\n  - web.yaml\n  - crds.yaml\n")
	f.commit("move", "apps/web.yaml", helmRelease("store", "web"))
	id := f.git("rev-parse", "HEAD:apps/crds.yaml")
	if err := os.Remove(filepath.Join(f.dir, ".git/objects", id[:2], id[2:])); err != nil {
		t.Fatal(err)
	}
	f.run(nil, "check", "--base", "HEAD~1", "--head", "HEAD").says(t, cli.ExitFindings, "namespace-changed", "apps/crds.yaml: its content is missing")
	f.run(nil, "check", "--base", "HEAD~2", "--head", "HEAD").says(t, cli.ExitFailure, "apps/crds.yaml has changed")
}

func TestOutputIsDeterministic(t *testing.T) {
	t.Parallel()
	f := fleet(t)
	names := []string{"a", "b", "c", "d", "e", "f"}
	deploy := func(namespace string) {
		for _, name := range names {
			f.write("apps/"+name+".yaml", strings.ReplaceAll(helmRelease(namespace, name), "chart: web", "chart: "+name))
		}
		f.commit(namespace, "apps/kustomization.yaml", "resources: ["+strings.Join(names, ".yaml, ")+".yaml]\n")
	}
	deploy("shop")
	deploy("store")
	for _, format := range []string{"text", "json", "sarif", "markdown", "gitlab"} {
		var outputs []string
		for range 4 {
			outputs = append(outputs, f.run(nil, "check", "--base", "HEAD~1", "--format", format).stdout)
		}
		if len(slices.Compact(outputs)) != 1 || !strings.Contains(outputs[0], "namespace-changed") {
			t.Errorf("%s differs between runs, or has no finding:\n%s", format, strings.Join(outputs, "\n"))
		}
	}
}
