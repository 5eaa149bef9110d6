package cli_test

import (
	"strings"
	"testing"

	"github.com/helmguard/helmguard/internal/app/cli"
)

func TestFailedCheckLeavesNoEarlierReport(t *testing.T) {
	t.Parallel()
	f := fleet(t)
	for _, fault := range []string{"--base=nowhere", "--no-such-flag", "--fail-on=loud"} {
		if f.run(nil, "check", "--output=sarif=.git/out.sarif").says(t, cli.ExitClean); f.read(".git/out.sarif") == "" {
			t.Fatal("no report was written")
		}
		if f.run(nil, "check", fault, "--output=sarif=.git/out.sarif").says(t, cli.ExitFailure); f.read(".git/out.sarif") != "" {
			t.Errorf("the earlier report is still there after %s", fault)
		}
	}
}

func TestAcceptKeepsCarriageReturns(t *testing.T) {
	t.Parallel()
	classic := func(text string) string { return strings.ReplaceAll(text, "\n", "\r") }
	f := prefixedRelease(t, classic)
	f.run(nil, "accept").says(t, cli.ExitClean, "Edited db.yaml")
	if rest, added := strings.CutPrefix(f.read("db.yaml"), "# helmguard:replace shop/db"); !added || rest[1:] != classic(prefixed) {
		t.Errorf("got %q", f.read("db.yaml"))
	}
	f.run(nil, "check").says(t, cli.ExitClean)
}
