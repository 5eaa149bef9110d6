package check

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/helmguard/helmguard/internal/app/config"
	"github.com/helmguard/helmguard/internal/app/gittree"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/testkit/casefile"
	"github.com/helmguard/helmguard/release"
)

// names is a tool whose files declare one release each. A line "CLUSTER NAME"
// names it in one cluster, and "* NAME" in all. Each line "offer TEXT" offers
// the fix of appending TEXT, in which OLD stands for the old name.
type names struct{ comparisons int }

func (*names) list(_, _ fs.FS, _ *config.Config) (release.Inventory, error) {
	return release.Inventory{}, nil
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

func (n *names) compare(in *inputs) (release.Comparison, error) {
	n.comparisons++
	var all release.Comparison
	for _, file := range in.changed {
		lines := source.Lines(in.trees.Head, file)
		if slices.Contains(lines, "broken") {
			all.Failures = append(all.Failures, release.Problem{Location: release.Location{Path: file}})
			continue
		}
		before, _ := readNames(source.Lines(in.trees.Base, file))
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
				all.Changes = append(all.Changes, release.Change{Before: named(old), After: named(after[cluster]), Differs: release.Name, Move: move})
			}
		}
	}
	return all, nil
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
		dir := t.TempDir()
		if err := casefile.Import(dir, base, head); err != nil {
			t.Fatal(err)
		}
		repo, err := gittree.Open(t.Context(), dir, casefile.Env())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(repo.Close)
		before, _ := repo.Commit("HEAD~1")
		after, _ := repo.Commit("HEAD")
		checker, parser := New(repo), &names{}
		checker.tools = []tool{parser}
		result, err := checker.Check(t.Context(), Request{Base: Side{before.ID, before.Tree}, Head: Side{after.ID, after.Tree}, Fixes: true})
		if err != nil || len(result.Findings) != 10*copies {
			t.Fatal(result, err)
		}
		for _, f := range result.Findings {
			got := ""
			for _, fix := range f.Fixes {
				got += fix.Description
			}
			if want := fixSituations[path.Dir(f.Owner)].verified; got != want {
				t.Fatalf("%s in %s keeps the fix %q, want %q", f.Owner, f.Before.Cluster, got, want)
			}
		}
		trials = append(trials, parser.comparisons-1)
	}
	if trials[1] != trials[0] || trials[0] > 6 {
		t.Errorf("verifying took %v checks: want few, however many findings there are", trials)
	}
}
