package verify

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/helmguard/helmguard/internal/app/gittree"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/testkit/treetest"
	"github.com/helmguard/helmguard/release"
	"github.com/helmguard/helmguard/rules"
)

// names is a tool whose files declare one release each. A line "CLUSTER NAME"
// names it in one cluster, and "* NAME" in all. Each line "offer TEXT" offers
// the fix of appending TEXT, in which OLD stands for the old name.
type names struct {
	base   fs.FS
	checks int
}

func readNames(lines []string) (byCluster map[string]string, offers []string) {
	byCluster = map[string]string{}
	for _, line := range lines {
		switch key, value, _ := strings.Cut(line, " "); key {
		case "offer":
			offers = append(offers, value)
		case "*":
			for cluster := range byCluster {
				byCluster[cluster] = value
			}
		default:
			byCluster[key] = value
		}
	}
	return byCluster, offers
}

func (n *names) check(head *gittree.Tree) ([]release.Finding, error) {
	n.checks++
	var findings []release.Finding
	for _, file := range source.Changed(n.base, head) {
		lines := source.Lines(head, file)
		if slices.Contains(lines, "broken") {
			failure, _ := rules.Settings{}.Failed(release.Problem{Location: release.Location{Path: file}})
			findings = append(findings, failure)
			continue
		}
		before, _ := readNames(source.Lines(n.base, file))
		after, offers := readNames(lines)
		for cluster, old := range before {
			named := func(name string) *release.Release {
				identity := release.Identity{Cluster: release.Known(cluster), Namespace: release.Known("apps"), Name: release.Known(name)}
				return &release.Release{Identity: identity, Owner: file, Declared: release.Location{Path: file, Line: 1}}
			}
			move := &release.Effect{Outcome: release.Reinstalled}
			for _, offer := range offers {
				text := strings.ReplaceAll(offer, "OLD", old)
				move.Fixes = append(move.Fixes, release.Fix{Description: text, Edits: []release.Edit{{Path: file, Line: len(lines) + 1, Insert: []string{text}}}})
			}
			if after[cluster] != old {
				change := &release.Change{Before: named(old), After: named(after[cluster]), Differs: release.Name, Move: move}
				findings = append(findings, rules.Settings{}.JudgeAll(change)...)
			}
		}
	}
	return findings, nil
}

var fixSituations = map[string]struct{ base, head, verified string }{
	"works":             {"east a", "east x\noffer * OLD", "* a"},
	"shared":            {"east a\nwest a", "east x\nwest x\noffer * OLD", "* a"},
	"idle":              {"east a", "east x\noffer north OLD", ""},
	"renames-otherwise": {"east a", "east x\noffer * y", ""},
	"breaks-the-build":  {"east a", "east x\noffer broken", ""},
	"harms-a-neighbour": {"east a\nwest b", "east x\nwest b\noffer * OLD", ""},
	"at-odds":           {"east a\nwest b", "east x\nwest y\noffer * OLD", ""},
	"second-choice":     {"east a\nwest b", "east x\nwest b\noffer * OLD\noffer east OLD", "east a"},
}

func TestOnlyVerifiedFixesStay(t *testing.T) {
	var trials []int
	for _, copies := range []int{1, 100} {
		base, head := map[string][]byte{}, map[string][]byte{}
		for name, situation := range fixSituations {
			for i := range copies {
				file := fmt.Sprintf("%s/%d", name, i)
				base[file], head[file] = []byte(situation.base), []byte(situation.head)
			}
		}
		treeOf := treetest.New(t)
		parser, headTree := &names{base: treeOf(base)}, treeOf(head)
		findings, _ := parser.check(headTree)
		if len(findings) != 10*copies {
			t.Fatal(findings)
		}
		Fixes(t.Context(), Request{Head: headTree, Recheck: parser.check}, findings)
		for _, f := range findings {
			got := ""
			for _, fix := range f.Fixes {
				got += fix.Description
			}
			if want := fixSituations[path.Dir(f.Owner)].verified; got != want {
				t.Fatalf("%s in %s keeps the fix %q, want %q", f.Owner, f.Before.Cluster, got, want)
			}
		}
		trials = append(trials, parser.checks-1)
	}
	if trials[1] != trials[0] || trials[0] > 6 {
		t.Errorf("verifying took %v checks: want few, however many findings there are", trials)
	}
}
