package cli_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/helmguard/helmguard/internal/app/cli"
	"github.com/helmguard/helmguard/internal/testkit/casefile"
)

type result struct {
	code           int
	stdout, stderr string
}

// run runs the command line in dir. Arguments of the form NAME=VALUE before the
// command are environment variables.
func run(t *testing.T, dir string, args ...string) result {
	t.Helper()
	env := casefile.Env()
	for len(args) > 0 && strings.Contains(args[0], "=") {
		env, args = append(env, args[0]), args[1:]
	}
	var stdout, stderr bytes.Buffer
	code := cli.Run(t.Context(), cli.Process{
		Args: args, Env: env, Dir: dir, Stdin: strings.NewReader(""), Stdout: &stdout, Stderr: &stderr,
	})
	return result{code, stdout.String(), stderr.String()}
}

type finding struct {
	Rule, Severity, Outcome, Message string
	Location                         struct {
		Path         string
		Line, Column int
	}
}

func (f finding) String() string {
	return fmt.Sprintf("%s %s %s %s:%d", f.Rule, f.Severity, f.Outcome, f.Location.Path, f.Location.Line)
}

func (r result) findings(t *testing.T) []finding {
	t.Helper()
	var document struct{ Findings []finding }
	if err := json.Unmarshal([]byte(r.stdout), &document); err != nil {
		t.Fatalf("exit %d without JSON: %s", r.code, r.stderr)
	}
	return document.Findings
}

// eachCase runs a test on every case under testdata/cases.
func eachCase(t *testing.T, test func(t *testing.T, c *casefile.Case)) {
	t.Helper()
	names, _ := filepath.Glob("../../../testdata/cases/*/*.txtar")
	if len(names) == 0 {
		t.Fatal("no cases found")
	}
	for _, name := range names {
		t.Run(filepath.Base(filepath.Dir(name))+"/"+strings.TrimSuffix(filepath.Base(name), ".txtar"), func(t *testing.T) {
			t.Parallel()
			c, err := casefile.Load(name)
			if err != nil {
				t.Fatal(err)
			}
			test(t, c)
		})
	}
}

func unpack(t *testing.T, c *casefile.Case) string {
	t.Helper()
	dir := t.TempDir()
	if err := c.Unpack(dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

func checkArgs(c *casefile.Case, more ...string) []string {
	return slices.Concat([]string{"check", "--base", "HEAD~1", "--head", "HEAD", "--format", "json"}, c.Args, more)
}

func TestCases(t *testing.T) {
	eachCase(t, func(t *testing.T, c *casefile.Case) {
		dir := unpack(t, c)
		var found [][]finding
		for _, full := range []string{"--full=false", "--full"} {
			got := run(t, dir, checkArgs(c, full, "--output=text=.git/report")...)
			if expect(t, c, got); c.Refusal == "" {
				expectText(t, c, (&folder{t, dir}).read(".git/report"))
				found = append(found, got.findings(t))
			}
		}
		if found != nil && !slices.Equal(found[0], found[1]) {
			t.Errorf("--full finds %v, and the default %v", found[1], found[0])
		}
	})
}

var fromTo = regexp.MustCompile(`from (?:namespace |cluster |storage driver )?(\S+) to (\S+?)[.,]\s`)

func expectText(t *testing.T, c *casefile.Case, report string) {
	t.Helper()
	for _, words := range fromTo.FindAllStringSubmatch(report, -1) {
		if words[1] == words[2] {
			t.Errorf("the report says %q", words[0])
		}
	}
	for _, text := range c.Says {
		if !strings.Contains(report, text) {
			t.Errorf("the report lacks %q:\n%s", text, report)
		}
	}
	for _, text := range slices.Concat(c.NeverSays, c.Omits) {
		if strings.Contains(report, text) {
			t.Errorf("the report holds %q:\n%s", text, report)
		}
	}
}

// expect holds a result against all that its case states.
func expect(t *testing.T, c *casefile.Case, got result) {
	t.Helper()
	for _, text := range c.Omits {
		if strings.Contains(got.stdout+got.stderr, text) {
			t.Errorf("the output holds %q", text)
		}
	}
	if c.Refusal != "" {
		if got.code != cli.ExitFailure || !strings.Contains(got.stderr, c.Refusal) {
			t.Errorf("exit %d with %q, want 2 with %q", got.code, got.stderr, c.Refusal)
		}
		return
	}
	for _, text := range c.Contains {
		if !strings.Contains(got.stdout, text) {
			t.Errorf("the output lacks %q", text)
		}
	}
	for _, f := range takeWanted(t, c.Wants, got.findings(t)) {
		if f.Severity != "note" {
			t.Errorf("unwanted: %s: %s", f, f.Message)
		}
	}
	code := cli.ExitClean
	if slices.ContainsFunc(c.Wants, func(want []string) bool { return want[1] == "error" }) {
		code = cli.ExitFindings
	}
	if got.code != code {
		t.Errorf("exit %d, want %d", got.code, code)
	}
}

// takeWanted returns the findings that no want line claims.
func takeWanted(t *testing.T, wants [][]string, left []finding) []finding {
	t.Helper()
	// The most exact wants choose first, so that a loose one cannot take their finding.
	wants = slices.Clone(wants)
	slices.SortStableFunc(wants, func(a, b []string) int { return len(b[3]) - len(a[3]) })
	for _, want := range wants {
		i := slices.IndexFunc(left, func(f finding) bool {
			places := []string{"-", f.Location.Path, fmt.Sprintf("%s:%d", f.Location.Path, f.Location.Line)}
			return slices.Equal(want[:3], []string{f.Rule, f.Severity, f.Outcome}) && slices.Contains(places, want[3])
		})
		if i < 0 {
			t.Errorf("missing: %s; there is %v", strings.Join(want, " "), left)
			continue
		}
		left = slices.Delete(left, i, i+1)
	}
	return left
}
