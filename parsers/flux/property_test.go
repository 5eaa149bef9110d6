package flux

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	kubeyaml "sigs.k8s.io/yaml"

	"github.com/helmguard/helmguard/internal/testkit/fluxsample"
	"github.com/helmguard/helmguard/internal/testkit/treetest"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/release"
)

// facts lists all that rules could make a finding of.
func facts(t *testing.T, p *Parser, trees release.Trees) (lines []string, shortcut bool) {
	t.Helper()
	result, err := p.Compare(trees, Options{}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range result.Changes {
		line := fmt.Sprint(c.Subject().Owner, " differs ", c.Differs, " unresolved ", c.Unresolved, c.Causes, c.Subject().Refused)
		for _, r := range []*release.Release{c.Before, c.After} {
			if r != nil {
				line += fmt.Sprintf(" %s in %s", r.Identity, r.StorageNamespace)
			}
		}
		for _, e := range c.Effects() {
			line += fmt.Sprint("|", e.Outcome, e.Cause, e.Detail)
		}
		lines = append(lines, line)
	}
	for _, failure := range result.Failures {
		lines = append(lines, "fails: "+failure.Owner)
	}
	slices.Sort(lines)
	return lines, result.Counts == nil
}

func TestShortcutsNeverChangeAnAnswer(t *testing.T) {
	t.Parallel()
	var shortcuts, changes, failures int
	for seed := range uint64(6) {
		files := fluxsample.Sample{Seed: seed + 1, Apps: 8}.Files()
		random, quick := rand.New(rand.NewPCG(seed, 1)), &Parser{}
		trees := treetest.New(t)
		base := trees(files)
		for range 50 {
			mutated, edit := fluxsample.Mutate(files, random)
			head := trees(mutated)
			got, shortcut := facts(t, quick, release.Trees{Base: base, Head: head})
			want, _ := facts(t, &Parser{}, release.Trees{Base: base, Head: head, Full: true})
			if !slices.Equal(got, want) {
				t.Errorf("seed %d, %s:\nwith shortcuts: %q\nwithout: %q", seed+1, edit, got, want)
			}
			switch {
			case shortcut:
				shortcuts++
			case slices.ContainsFunc(want, func(line string) bool { return strings.HasPrefix(line, "fails") }):
				failures++
			case len(want) > 0:
				changes++
			}
		}
	}
	if min(shortcuts, changes, failures) < 15 {
		t.Errorf("the edits prove little: %d shortcuts, %d changes and %d failures", shortcuts, changes, failures)
	}
}

func identities(inventory release.Inventory) []string {
	var lines []string
	for _, r := range inventory.Releases {
		lines = append(lines, fmt.Sprint(r.Identity, " ", r.StorageNamespace, " ", r.Owner, " ", r.Declared))
	}
	slices.Sort(lines)
	return lines
}

func TestBatchesGiveWhatOneBuildGives(t *testing.T) {
	t.Parallel()
	const apps = 90
	tree := treetest.New(t)(fluxsample.Sample{Seed: 3, Apps: apps}.Files())
	whole := &Parser{evaluator: deploy.NewEvaluator(true)}
	got, want := (&Parser{}).List(tree, Options{}), whole.List(tree, Options{})
	if len(want.Releases) < apps || len(want.Gaps) > 0 {
		t.Fatalf("the sample has %d releases, and gaps %v", len(want.Releases), want.Gaps)
	}
	if !slices.Equal(identities(got), identities(want)) {
		t.Errorf("in batches: %q\nat once: %q", identities(got), identities(want))
	}
}

func eachYAML(files map[string][]byte, rewrite func(name, text string) string) map[string][]byte {
	rewritten := maps.Clone(files)
	for name, data := range files {
		if path.Ext(name) == ".yaml" {
			rewritten[name] = []byte(rewrite(name, string(data)))
		}
	}
	return rewritten
}

func eachDocument(convert func([]byte) ([]byte, error)) func(name, text string) string {
	return func(_, text string) string {
		documents := strings.Split(text, "---\n")
		for i, document := range documents {
			converted, _ := convert([]byte(document))
			documents[i] = string(converted) + "\n"
		}
		return strings.Join(documents, "---\n")
	}
}

func TestRewritingChangesNothing(t *testing.T) {
	t.Parallel()
	rewrites := map[string]func(files map[string][]byte) map[string][]byte{
		"itself": maps.Clone[map[string][]byte],
		"as JSON": func(files map[string][]byte) map[string][]byte {
			return eachYAML(files, eachDocument(kubeyaml.YAMLToJSON))
		},
		"keys sorted": func(files map[string][]byte) map[string][]byte {
			return eachYAML(files, eachDocument(kubeyaml.JSONToYAML))
		},
		"saved on Windows": func(files map[string][]byte) map[string][]byte {
			return eachYAML(files, func(_, text string) string {
				return "\uFEFF" + strings.ReplaceAll("# Grüße\n"+strings.TrimSuffix(text, "\n"), "\n", "\r\n")
			})
		},
		"empty documents": func(files map[string][]byte) map[string][]byte {
			return eachYAML(files, func(_, text string) string { return "---\n" + text + "---\n# nothing\n---\n" })
		},
		"resources reordered": func(files map[string][]byte) map[string][]byte {
			return eachYAML(files, func(_, text string) string {
				return strings.Replace(text, "  - release.yaml\n  - web.yaml\n", "  - web.yaml\n  - release.yaml\n", 1)
			})
		},
		"files joined": func(files map[string][]byte) map[string][]byte {
			return eachYAML(files, func(name, text string) string {
				switch dir := path.Dir(name); {
				case !strings.HasPrefix(name, "apps/"):
				case path.Base(name) == "web.yaml":
					return text + "---\n" + string(files[dir+"/release.yaml"])
				case path.Base(name) == "release.yaml":
					return ""
				}
				return text
			})
		},
	}
	for seed := range uint64(3) {
		files := fluxsample.Sample{Seed: seed + 11, Apps: 10}.Files()
		trees, p := treetest.New(t), &Parser{}
		for name, rewrite := range rewrites {
			if got, _ := facts(t, p, release.Trees{Base: trees(files), Head: trees(rewrite(files)), Full: true}); len(got) > 0 {
				t.Errorf("seed %d, %s: %q", seed+11, name, got)
			}
		}
	}
}

func TestAnyFileSystemWillDo(t *testing.T) {
	t.Parallel()
	files := fluxsample.Sample{Seed: 5, Apps: 6}.Files()
	plain := fstest.MapFS{}
	for name, data := range files {
		plain[name] = &fstest.MapFile{Data: data}
	}
	got, want := (&Parser{}).List(plain, Options{}), (&Parser{}).List(treetest.New(t)(files), Options{})
	if len(got.Releases) == 0 || !slices.Equal(identities(got), identities(want)) {
		t.Errorf("from a map: %q\nfrom git: %q", identities(got), identities(want))
	}
}
