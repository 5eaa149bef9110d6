//go:build conformance

package conformance

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/helmguard/helmguard/internal/app/cli"
	"github.com/helmguard/helmguard/internal/testkit/casefile"
	"github.com/helmguard/helmguard/release"
)

func helmguard(t *testing.T, repository string, args ...string) (string, int) {
	var out bytes.Buffer
	code := cli.Run(t.Context(), cli.Process{
		Args: append(args, "--base", "HEAD~1"), Env: casefile.Env(), Dir: repository, Stdin: strings.NewReader(""), Stdout: &out, Stderr: &out,
	})
	return out.String(), code
}

type verdict struct {
	Rule    string
	Outcome release.Outcome
}

// verdictOn returns the gravest finding on a work tree.
func verdictOn(t *testing.T, repository string, args ...string) verdict {
	t.Helper()
	out, _ := helmguard(t, repository, append([]string{"check", "--format", "json"}, args...)...)
	var report struct{ Findings []verdict }
	if err := json.Unmarshal([]byte(out), &report); err != nil {
		t.Fatal(out)
	}
	return append(report.Findings, verdict{Outcome: release.NoOutcome})[0]
}
