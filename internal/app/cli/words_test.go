package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/helmguard/helmguard/internal/app/cli"
	"github.com/helmguard/helmguard/internal/testkit/casefile"
)

func (r result) neverSays(t *testing.T, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if strings.Contains(r.stdout+r.stderr, text) {
			t.Errorf("the output holds %q:\n%s%s", text, r.stdout, r.stderr)
		}
	}
}

var jargon = regexp.MustCompile(`(?i)paired by|bears on|\b(?:a|the|its|old|deletes|prunes) claims?\b[^.\w-]|off by default|cluster of provider|passes from|are affected|--pull-charts\)`)

func TestReportsUseTheReadersWords(t *testing.T) {
	failingCases(t, func(t *testing.T, f *folder, args []string) {
		if got := f.command("check", args).stdout; jargon.MatchString(got) || strings.Count(got, "--fetch gets it") > 1 {
			t.Errorf("%q, or a repeated excuse, in\n%s", jargon.FindString(got), got)
		}
	})
}

func TestDeletedLineIsShownAsDeleted(t *testing.T) {
	t.Parallel()
	f := fleet(t)
	f.commit("more", "apps/db.yaml", helmRelease("shop", "db"), "apps/kustomization.yaml", "resources:\n  - web.yaml\n  - db.yaml\n")
	f.write("apps/kustomization.yaml", "resources:\n  - db.yaml\n")
	got := f.run(nil, "check")
	got.says(t, 0, "-2 |   - web.yaml\n     | ^ deleted\n")
	got.neverSays(t, "- db.yaml")
	f.run(nil, "check", "--format=github").says(t, 0, "%0ADeleted here: - web.yaml%0A")

	f = fleet(t)
	f.commit("both", "apps/web.yaml", helmRelease("shop", "db")+"  values: {password: hunter2}\n---\n"+helmRelease("shop", "web"))
	f.write("apps/web.yaml", helmRelease("shop", "web"))
	got = f.run(nil, "check")
	got.says(t, 0, "|   name: db\n", "^ deleted")
	got.neverSays(t, "hunter2", "name: web")
}

func TestAcceptIsOfferedOnlyForWhatCanBeMeant(t *testing.T) {
	t.Parallel()
	f := fleet(t)
	for _, text := range []string{"a: [", helmRelease("Shop!", "web"), "# helmguard:replace lab/none\n" + helmRelease("shop", "web")} {
		f.write("apps/web.yaml", text)
		got := f.run(nil, "check", "--fail-on=warning")
		got.says(t, 1, "To do:")
		got.neverSays(t, "ntended?", "helmguard accept")
	}
}

func TestPairingIsShownOnlyOnRequest(t *testing.T) {
	t.Parallel()
	f := fleet(t)
	f.write("apps/web.yaml", helmRelease("store", "web"))
	f.run(nil, "check").neverSays(t, "same object name and chart")
	f.run(nil, "check", "--verbose").says(t, 1, "Paired by: same object name and chart")
	f.run(nil, "check", "--format=json").says(t, 1, `"pairedBy": "same object name and chart"`)
}

var suggested = regexp.MustCompile("`helmguard (accept[^`]*)`")

// Each report is of a move that plain `helmguard accept` would not see, or would see otherwise.
func TestSuggestedAcceptWorks(t *testing.T) {
	t.Parallel()
	for want, setUp := range map[string]func(f *folder) []string{
		"accept --staged": func(f *folder) []string {
			f.git("add", "--all")
			return []string{"check", "--staged"}
		},
		"accept --base HEAD~1": func(f *folder) []string {
			f.commit("move")
			return []string{"check", "--base", "HEAD~1", "--head", "HEAD"}
		},
		"accept --base ": func(f *folder) []string {
			from := f.git("rev-parse", "HEAD")
			return []string{"PRE_COMMIT_FROM_REF=" + from, "PRE_COMMIT_TO_REF=" + f.commit("move"), "check", "--staged"}
		},
		"accept -C apps": func(*folder) []string { return []string{"check", "-C", "apps"} },
	} {
		f := fleet(t)
		f.write("apps/web.yaml", helmRelease("store", "web"))
		got := run(t, f.dir, setUp(f)...)
		if got.says(t, 1, "`helmguard "+want); !t.Failed() {
			f.run(nil, strings.Fields(suggested.FindStringSubmatch(got.stdout)[1])...).says(t, 0, "Edited apps/web.yaml")
		}
	}
}

func TestNoCommandIsSuggestedThatCannotWork(t *testing.T) {
	t.Parallel()
	f := fleet(t)
	f.commit("move", "apps/web.yaml", helmRelease("store", "web"))
	f.commit("on", "apps/web.yaml", helmRelease("lab", "web"))
	f.run(nil, "check", "--base=HEAD~2", "--head=HEAD~1").neverSays(t, "helmguard accept")

	p := newPullRequest(t, "Move the database")
	got := p.checkout(p.merge, 1).run(event(t, "pull_request", p.merge, p.payload("")), "check")
	got.says(t, 1, "Add this to the pull request's description:\n    Helmguard-Replace: shop/db\n")
	got.neverSays(t, "helmguard accept")

	// The hook runs before there is a commit message.
	f = fleet(t)
	f.commit("protect", ".helmguard.yaml", "protect: [shop/web]\n", "apps/kustomization.yaml", "namespace: shop\n", "apps/x.yaml", "")
	f.git("rm", "--quiet", "apps/kustomization.yaml")
	f.commit("list all")
	f.git("rm", "--quiet", "apps/web.yaml")
	got = f.run(nil, "check", "--staged")
	got.says(t, 1, "any YAML or Terraform file", "    # helmguard:replace shop/web\n")
	got.neverSays(t, "commit message")
	f.write("apps/x.yaml", "# helmguard:replace shop/web\n")
	f.git("add", "--all")
	f.run(nil, "check", "--staged").says(t, 0, "1 intended change")
}

func TestHookNamesItsOwnProgram(t *testing.T) {
	t.Parallel()
	f, home := fleet(t), &folder{t, t.TempDir()}
	f.write("apps/web.yaml", helmRelease("store", "web"))
	f.git("add", "--all")
	own := filepath.Join(home.dir, "golangenv-default", "bin")
	home.write("golangenv-default/bin/helmguard", "")
	home.write("bin/helmguard", "")
	for want, dirs := range map[string][]string{
		"golangenv-default/bin/helmguard accept --staged`": {own},
		"`helmguard accept --staged`":                      {own, filepath.Join(home.dir, "bin")},
	} {
		var out strings.Builder
		git, _ := exec.LookPath("git")
		path := strings.Join(append(dirs, filepath.Dir(git)), string(os.PathListSeparator))
		code := cli.Run(t.Context(), cli.Process{
			Args: []string{"check", "--staged"}, Env: append(casefile.Env(), "PRE_COMMIT=1", "PATH="+path), Dir: f.dir,
			Program: filepath.Join(own, "helmguard"), Stdout: &out, Stderr: &out,
		})
		result{code: code, stdout: out.String()}.says(t, 1, want)
	}
}

func TestHistoryWithoutARelease(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	for _, ref := range []string{"v1", "v2"} {
		f.commit(ref, calling("git::https://git.example.com/web.git?ref="+ref, "")...)
	}
	got := f.run(nil, "history")
	got.says(t, 0, "No Helm release was seen in 2 commits", "main.tf: module.", "add --fetch")
	got.neverSays(t, "would have failed")
	f.run(nil, "history", "--format=json").says(t, 0, `"noReleaseSeen"`)

	// No commit of these builds anything, and yet there is a release.
	f = fleet(t)
	f.commit("notes", "README.md", "text\n")
	f.run(nil, "history", "-n", "1").says(t, 0, "0 of 1 commit would have failed")
}
