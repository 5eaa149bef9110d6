package terraform_test

import (
	"cmp"
	"io/fs"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/testkit/tfsample"
	"github.com/helmguard/helmguard/parsers/terraform"
	"github.com/helmguard/helmguard/release"
)

func treeOf(files map[string]string) fstest.MapFS {
	tree := fstest.MapFS{}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			tree[name] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		}
	}
	return tree
}

func compare(t testing.TB, parser *terraform.Parser, trees release.Trees, plans ...terraform.Plan) release.Comparison {
	t.Helper()
	comparison, err := parser.Compare(trees, terraform.Options{}, terraform.Options{}, plans...)
	if err != nil {
		t.Fatal(err)
	}
	return comparison
}

func changesOf(t testing.TB, base, head map[string]string) release.Comparison {
	t.Helper()
	return compare(t, &terraform.Parser{}, release.Trees{Base: treeOf(base), Head: treeOf(head), Full: true})
}

func identities(files map[string]string) []string {
	var found []string
	for _, r := range new(terraform.Parser).List(treeOf(files), nil, terraform.Options{}).Releases {
		found = append(found, r.Owner+" "+r.String())
	}
	return found
}

func TestArrangementChangesNothing(t *testing.T) {
	for seed := range uint64(40) {
		base, head := tfsample.Sample{Seed: seed}.Files(), tfsample.Sample{Seed: seed, Arrangement: seed + 1}.Files()
		for name, text := range head {
			if strings.HasSuffix(name, ".tf") && seed%2 == 0 {
				head[name] = "\uFEFF" + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\r\n")
			}
		}
		for _, r := range new(terraform.Parser).List(treeOf(head), nil, terraform.Options{}).Releases {
			if r.Root == tfsample.Root && len(r.Namespace.Unknowns()) > 0 {
				t.Fatalf("seed %d: a sample has no unknowns, but got %s", seed, r.Identity)
			}
		}
		for _, got := range []release.Comparison{changesOf(t, base, base), changesOf(t, base, head)} {
			if len(got.Changes)+len(got.Failures)+len(got.Gaps) > 0 || got.Counts.Head == 0 {
				t.Fatalf("seed %d: %+v", seed, got)
			}
		}
	}
}

func TestEditIsFoundOnItsLine(t *testing.T) {
	found := 0
	for seed := range uint64(150) {
		base, head := tfsample.Sample{Seed: seed}.Files(), tfsample.Sample{Seed: seed, Edit: seed + 1}.Files()
		changes := changesOf(t, base, head).Changes
		if differ := !slices.Equal(identities(base), identities(head)); differ != (len(changes) > 0) {
			t.Fatalf("seed %d: identities differ: %v, but %d changes", seed, differ, len(changes))
		}
		delta := source.NewDelta(treeOf(base), treeOf(head))
		for _, change := range changes {
			if effect := cmp.Or(change.Move, change.Removal); effect != nil {
				if found++; !delta.Edited(effect.Cause) {
					t.Errorf("seed %d: %s is blamed on %s, which was not edited", seed, change.Before.Owner, effect.Cause)
				}
			}
		}
	}
	if found < 50 {
		t.Errorf("only %d edits changed a release", found)
	}
}

// mutated returns a sample among other roots that share its inputs, with one more kind of edit.
func mutated(seed uint64, random *rand.Rand) map[string]string {
	pick := func(texts ...string) string { return texts[max(0, random.IntN(6*len(texts))-5*len(texts))] }
	const provider = "provider \"helm\" {\n  kubernetes = { config_context = \"prod\" }\n}\n"
	files := tfsample.Sample{Seed: seed, Edit: uint64(random.IntN(3)) * random.Uint64N(100)}.Files()
	maps.Copy(files, map[string]string{
		"README.md":        pick("one", "two"),
		"dns/main.tf":      pick(`resource "zone" "a" {}`, `resource "zone" "b" {}`, `module "m" { source = "../plain" }`, "{"),
		"shared/a.txt":     `locals { team = "` + pick("red", "blue") + `" }`,
		"shared/b.txt":     `locals { team = "green" }`,
		"plain/locals.tf":  pick("-> ../shared/a.txt", "-> ../shared/b.txt", "-> ../gone"),
		"plain/main.tf":    provider + "variable \"n\" {}\nresource \"helm_release\" \"a\" {\n  name = var.n\n  namespace = local.team\n}\n",
		"plain/e/x.tfvars": pick(`n = "web"`, `n = "api"`, `n = `),
		"state/main.tf":    `output "team" { value = "` + pick("ops", "red") + `" }`,
	})
	if seed%2 == 0 {
		// Without these, no root reads beyond its folders, and the earliest shortcut applies.
		maps.DeleteFunc(files, func(name, _ string) bool { return source.Under(name, tfsample.Root) })
	} else {
		files["reader/main.tf"] = provider + `data "terraform_remote_state" "s" {
  backend = "local"
  config  = { path = "../state/terraform.tfstate" }
}
resource "helm_release" "a" {
  name      = "web"
  namespace = data.terraform_remote_state.s.outputs.team
}
`
	}
	if names := slices.Sorted(maps.Keys(files)); random.IntN(5) == 0 {
		delete(files, names[random.IntN(len(names))])
	}
	return files
}

func TestShortcutsChangeNoAnswer(t *testing.T) {
	skipped, changed := 0, 0
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 2))
		var warm terraform.Parser
		base := treeOf(mutated(seed, random))
		for step := range 25 {
			head := treeOf(mutated(seed, random))
			quick := compare(t, &warm, release.Trees{Base: base, Head: head})
			full := compare(t, &terraform.Parser{}, release.Trees{Base: base, Head: head, Full: true})
			if !reflect.DeepEqual(quick.Changes, full.Changes) || !reflect.DeepEqual(quick.Failures, full.Failures) {
				t.Fatalf("seed %d, step %d:\nshortcut: %+v\nfull: %+v", seed, step, quick, full)
			}
			if quick.Counts == nil {
				skipped++
			} else if len(quick.Changes) > 0 {
				changed++
			}
			base = head
		}
	}
	if skipped < 10 || changed < 50 {
		t.Errorf("%d steps were skipped and %d had changes, which proves too little", skipped, changed)
	}
}
