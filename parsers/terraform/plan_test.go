package terraform_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"github.com/helmguard/helmguard/internal/testkit/casefile"
	"github.com/helmguard/helmguard/parsers/terraform"
	"github.com/helmguard/helmguard/release"
)

func TestUnreadablePlans(t *testing.T) {
	for text, want := range map[string]string{
		"":                                       "it is empty",
		"PK\x03\x04rest":                         "binary form",
		`{"format_version": "1.2", "resource_ch`: "cut off",
		"\nTerraform will perform hunter2":       "not JSON",
		`{"@level":"info"}` + "\n{}":             "the log of",
		`[]`:                                     "not a plan",
		`{"steps": []}`:                          "no format_version",
		`{"format_version": "2.0"}`:              "format version is 2.0",
		`{"format_version": "1.0", "values": {}}`:                           "a state",
		`{"format_version": "1.2", "resource_changes": {}}`:                 "resource_changes has the wrong type",
		`{"format_version": "1.2", "resource_changes": [null]}`:             "no valid address",
		`{"format_version": "1.2", "resource_changes": [{"address": "x"}]}`: "no valid address",
	} {
		_, err := terraform.ReadPlan("plan.json", strings.NewReader(text))
		if message := fmt.Sprint(err); !strings.Contains(message, want) || !strings.Contains(message, "plan.json: ") ||
			!strings.Contains(message, "terraform show -json") || strings.Contains(message, "hunter2") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

const renamingPlan = `{"format_version": "1.2", "resource_changes": [{"address": "helm_release.web", "type": "helm_release", "change": {
"actions": ["delete", "create"], "before": {"name": "web", "namespace": "a"}, "after": {"name": "site", "namespace": "a", "chart": "charts/web-1.2.3.tgz"}}}]}`

func TestPlanAsItIsSaved(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(renamingPlan)
	wrapped := "[command]terraform-bin show -json tfplan\n" + renamingPlan + "\n::debug::exitcode: 0\n"
	for _, text := range []string{renamingPlan, "\uFEFF" + renamingPlan + "\r\n", utf16, wrapped} {
		plan, err := terraform.ReadPlan("plan.json", strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		got := compare(t, &terraform.Parser{}, release.Trees{Base: treeOf(nil), Head: treeOf(nil)}, plan).Changes
		if len(got) != 1 || got[0].Differs != release.Name || got[0].Move.Cause.Path != "plan.json" || got[0].After.Chart != release.Known("web") {
			t.Errorf("%q: got %+v", text, got)
		}
	}
}

// FuzzPlan requires that a plan is refused with a remedy, or judged without a panic.
func FuzzPlan(f *testing.F) {
	f.Add([]byte(renamingPlan))
	var trees []release.Trees
	names, _ := filepath.Glob("../../testdata/cases/terraform/plan-*.txtar")
	for _, name := range names {
		c, err := casefile.Load(name)
		if err != nil {
			f.Fatal(err)
		}
		var compact bytes.Buffer
		if json.Compact(&compact, c.Head["plan.json"]) == nil {
			f.Add(compact.Bytes())
		}
		delete(c.Head, "plan.json")
		trees = append(trees, release.Trees{Base: bytesTree(c.Base), Head: bytesTree(c.Head)})
	}
	var parser terraform.Parser
	f.Fuzz(func(t *testing.T, data []byte) {
		plan, err := terraform.ReadPlan("plan.json", bytes.NewReader(data))
		if err != nil {
			if !strings.HasSuffix(err.Error(), terraform.HowToPlan) {
				t.Errorf("no remedy in %q", err)
			}
			return
		}
		plan.Dir = "infra"
		for _, sides := range trees {
			got, _ := parser.Compare(sides, terraform.Options{}, terraform.Options{}, plan)
			for _, change := range got.Changes {
				if change.Subject().Declared.Path == "" {
					t.Errorf("%s has no place", change.Subject().Owner)
				}
			}
		}
	})
}

func bytesTree(files map[string][]byte) fs.FS {
	tree := fstest.MapFS{}
	for name, data := range files {
		tree[name] = &fstest.MapFile{Data: data}
	}
	return tree
}
