package cli_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/helmguard/helmguard/internal/app/report"
	"github.com/helmguard/helmguard/internal/testkit/casefile"
	"github.com/helmguard/helmguard/rules"
)

// failingCases runs a test on each case that has an error, checked out, with the
// arguments that compare its work tree with base.
func failingCases(t *testing.T, test func(t *testing.T, f *folder, args []string)) {
	eachCase(t, func(t *testing.T, c *casefile.Case) {
		if !slices.ContainsFunc(c.Wants, func(want []string) bool { return want[1] == "error" }) {
			t.Skip("the case has no error")
		}
		test(t, &folder{t, unpack(t, c)}, append([]string{"--base", "HEAD~1"}, c.Args...))
	})
}

func (f *folder) command(name string, args []string, more ...string) result {
	f.t.Helper()
	return f.run(nil, slices.Concat([]string{name}, args, more)...)
}

// state returns what the work tree has that HEAD lacks.
func (f *folder) state() string {
	f.git("add", "--intent-to-add", "--all")
	return f.git("diff")
}

// problems returns the errors and warnings of a check.
func (f *folder) problems(args []string, more ...string) []string {
	var problems []string
	for _, found := range f.command("check", args, append(more, "--format=json")...).findings(f.t) {
		if found.Severity != "note" {
			problems = append(problems, found.Rule+": "+found.Message)
		}
	}
	return problems
}

// withoutPlans drops plans and previews, which do not follow an edit.
func withoutPlans(args []string) []string {
	args = slices.Clone(args)
	for i := 0; i < len(args); i++ {
		if args[i] == "--terraform-plan" || args[i] == "--pulumi-preview" {
			args, i = slices.Delete(args, i, i+2), i-1
		}
	}
	return args
}

func TestFixOnEveryCase(t *testing.T) {
	failingCases(t, func(t *testing.T, f *folder, args []string) {
		offered := strings.Contains(f.command("check", args).stdout, "  Fix:")
		before := f.problems(withoutPlans(args))
		fixed := f.command("fix", args)
		edits := f.state()
		if offered != (edits != "") {
			t.Fatalf("a fix is offered: %v, but the edits are %q:\n%s%s", offered, edits, fixed.stdout, fixed.stderr)
		}
		if !offered {
			if fixed.says(t, 1); !strings.Contains(fixed.stdout, "Not intended?") && !strings.Contains(fixed.stdout, "To do:") {
				t.Errorf("neither a fix nor steps:\n%s", fixed.stdout)
			}
			return
		}
		after := f.problems(withoutPlans(args))
		if len(after) >= len(before) || slices.ContainsFunc(after, func(p string) bool { return !slices.Contains(before, p) }) {
			t.Errorf("before %q, after %q, with\n%s", before, after, edits)
		}
		if f.command("fix", args); f.state() != edits {
			t.Errorf("a second run made\n%s", f.state())
		}
	})
}

func TestAcceptOnEveryCase(t *testing.T) {
	failingCases(t, func(t *testing.T, f *folder, args []string) {
		accepted := f.command("accept", args)
		edits := f.state()
		if f.command("accept", args); f.state() != edits {
			t.Errorf("a second run made\n%s", f.state())
		}
		for line := range strings.Lines(edits) {
			if strings.HasPrefix(line, "-") && !strings.HasPrefix(line, "--- ") {
				t.Errorf("a line was removed:\n%s", edits)
			}
		}
		_, advice, _ := strings.Cut(accepted.stdout, "No file can take")
		f.commit("Accept\n\n" + advice)
		args[1] = "HEAD~2"
		left := slices.DeleteFunc(f.problems(args), func(p string) bool { return strings.HasPrefix(p, "unused-acknowledgement") })
		if len(left) > 0 || accepted.code == 2 {
			t.Errorf("left %q after\n%s%s%s", left, accepted.stdout, accepted.stderr, edits)
		}
	})
}

// prefixed has a new targetNamespace, which renames shop/db to shop/shop-db.
var prefixed = strings.Replace(helmRelease("shop", "db"), "spec:\n", "spec:\n  targetNamespace: shop # as before\n", 1)

// prefixedRelease has that change in its work tree.
func prefixedRelease(t *testing.T, save func(string) string) *folder {
	f := newFolder(t)
	f.commit("Start", "db.yaml", save(helmRelease("shop", "db")))
	f.write("db.yaml", save(prefixed))
	return f
}

func TestFixKeepsHowAFileWasSaved(t *testing.T) {
	t.Parallel()
	plain := prefixedRelease(t, strings.Clone)
	plain.run(nil, "fix").says(t, 0, "Edited db.yaml: ", "No findings")
	want := plain.read("db.yaml")
	if !strings.Contains(want, "  releaseName: db\n") || !strings.Contains(want, "shop # as before") {
		t.Fatal(want)
	}
	windows := func(text string) string {
		return "\uFEFF" + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\r\n")
	}
	f := prefixedRelease(t, windows)
	if f.run(nil, "fix").says(t, 0); f.read("db.yaml") != windows(want) {
		t.Errorf("got %q", f.read("db.yaml"))
	}

	// Here the index has other line ends than the work tree.
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	f = prefixedRelease(t, crlf)
	f.git("-c", "core.autocrlf=true", "add", "--all")
	for range 2 {
		if f.run(nil, "fix", "--staged").says(t, 0, "stage and commit"); f.read("db.yaml") != crlf(want) {
			t.Errorf("got %q", f.read("db.yaml"))
		}
	}
	f.write("db.yaml", "# unstaged\n")
	if f.run(nil, "fix", "--staged").says(t, 2, "db.yaml in the work tree"); f.read("db.yaml") != "# unstaged\n" {
		t.Error("an unstaged edit was lost")
	}
}

func TestDryRunPrintsADiffThatApplies(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"fix", "accept"} {
		f := prefixedRelease(t, func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") })
		before := f.state()
		dry := f.run(nil, command, "--dry-run")
		if dry.says(t, 0, "Would edit db.yaml"); f.state() != before {
			t.Errorf("%s wrote in a dry run", command)
		}
		f.write(".git/edits.patch", dry.stdout)
		f.git("apply", ".git/edits.patch")
		f.run(nil, "check").says(t, 0)
	}
}

func TestAcceptPatterns(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	list := "namespace: %s\nresources: [a.yaml, b.yaml]\n"
	f.commit("Start", "apps/kustomization.yaml", fmt.Sprintf(list, "shop"), "apps/a.yaml", helmRelease("x", "a"), "apps/b.yaml", helmRelease("x", "b"))
	for _, c := range []struct {
		patterns []string
		code     int
		comment  string
	}{
		{nil, 0, "# helmguard:replace shop/*\n"},
		{[]string{"shop/b"}, 1, "# helmguard:replace shop/b\n"},
		{[]string{"shop/b", "store/a"}, 2, ""},
		{[]string{"*/*"}, 2, ""},
	} {
		f.write("apps/kustomization.yaml", fmt.Sprintf(list, "store"))
		for range 2 {
			if f.command("accept", c.patterns).says(t, c.code); f.read("apps/kustomization.yaml") != c.comment+fmt.Sprintf(list, "store") {
				t.Errorf("%q wrote\n%s", c.patterns, f.state())
			}
		}
	}
}

func TestAcceptOfADeletedFileGivesTheTrailer(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	f.commit("Start", "db.yaml", helmRelease("shop", "db"), ".helmguard.yaml", "protect: [shop/*]\n")
	f.git("rm", "--quiet", "db.yaml")
	f.run(nil, "accept").says(t, 1, "No file can take", "  Helmguard-Replace: shop/db\n")
}

func TestNoOutputHoldsASecret(t *testing.T) {
	rulesText := fmt.Sprint(rules.All())
	eachCase(t, func(t *testing.T, c *casefile.Case) {
		// Cases also omit rule ids and phrases, which SARIF's help texts may hold.
		secrets := slices.DeleteFunc(c.Omits, func(text string) bool { return strings.Contains(rulesText, text) })
		if len(secrets) == 0 || c.Refusal != "" || !regexp.MustCompile(`/.*(secret|sensitive|sops|kubeconfig|credential)`).MatchString(t.Name()) {
			t.Skip("the case has no secret")
		}
		f := &folder{t, unpack(t, c)}
		args := append([]string{"--base", "HEAD~1"}, c.Args...)
		var files []string
		for _, format := range report.Formats() {
			files = append(files, fmt.Sprintf("--output=%s=.git/%[1]s", format))
		}
		f.command("check", args, files...)
		outputs := map[string]string{}
		for _, format := range report.Formats() {
			outputs[string(format)] = f.read(".git/" + string(format))
		}
		for _, command := range []string{"fix", "accept"} {
			got := f.command(command, args, "--dry-run")
			outputs[command] = got.stdout + got.stderr
		}
		for name, output := range outputs {
			if output == "" || slices.ContainsFunc(secrets, func(secret string) bool { return strings.Contains(output, secret) }) {
				t.Errorf("%s is empty or holds one of %q:\n%s", name, secrets, output)
			}
		}
	})
}
