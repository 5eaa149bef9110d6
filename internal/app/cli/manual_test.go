package cli_test

import (
	"flag"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/helmguard/helmguard/internal/testkit/casefile"
)

var update = flag.Bool("update", false, "rewrite the sample output in the manual")

// manualWidth makes the samples fit a page.
const manualWidth = "COLUMNS=100"

func TestManualShowsRealOutput(t *testing.T) {
	t.Parallel()
	c, err := casefile.Load(projectRoot + "/testdata/cases/layouts/one-line-moves-a-whole-namespace.txtar")
	if err != nil {
		t.Fatal(err)
	}
	root := &folder{t, projectRoot}
	manual := root.read("docs/output.md")
	at := regexp.MustCompile("(?s)```text\n(.*?)```").FindStringSubmatchIndex(manual)
	got := run(t, unpack(t, c), manualWidth, "check", "--base=HEAD~1").stdout
	if *update {
		root.write("docs/output.md", manual[:at[2]]+got+manual[at[3]:])
	} else if manual[at[2]:at[3]] != got {
		t.Errorf("docs/output.md is out of date; -update writes this there:\n%s", got)
	}
}

func TestSamplesArePinned(t *testing.T) {
	t.Parallel()
	pages, _ := filepath.Glob(projectRoot + "/docs/*.md")
	pins := map[string]bool{}
	for _, name := range append(pages, projectRoot+"/README.md") {
		for _, match := range regexp.MustCompile(`(?:OWNER/helmguard[@:/]|rev: )([\w.-]+)`).FindAllStringSubmatch((&folder{t, "."}).read(name), -1) {
			pins[match[1]] = true
		}
	}
	if all := slices.Collect(maps.Keys(pins)); len(all) != 1 || !regexp.MustCompile(`^v\d+\.\d+\.\d+$`).MatchString(all[0]) {
		t.Errorf("the samples are pinned to %q, want one release", all)
	}
}
