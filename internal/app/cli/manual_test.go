package cli_test

import (
	"flag"
	"regexp"
	"testing"

	"github.com/helmguard/helmguard/internal/testkit/casefile"
)

var update = flag.Bool("update", false, "rewrite the sample output in the manual")

func TestManualShowsRealOutput(t *testing.T) {
	t.Parallel()
	c, err := casefile.Load(projectRoot + "/testdata/cases/layouts/one-line-moves-a-whole-namespace.txtar")
	if err != nil {
		t.Fatal(err)
	}
	root := &folder{t, projectRoot}
	manual := root.read("docs/output.md")
	at := regexp.MustCompile("(?s)```text\n(.*?)```").FindStringSubmatchIndex(manual)
	got := run(t, unpack(t, c), "check", "--base=HEAD~1").stdout
	if *update {
		root.write("docs/output.md", manual[:at[2]]+got+manual[at[3]:])
	} else if manual[at[2]:at[3]] != got {
		t.Errorf("docs/output.md is out of date; -update writes this there:\n%s", got)
	}
}
