package flux

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/helmguard/helmguard/internal/app/gittree"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/testkit/casefile"
	"github.com/helmguard/helmguard/internal/testkit/treetest"
	"github.com/helmguard/helmguard/release"
)

func releaseIn(namespace string) string {
	return "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: web, namespace: " + namespace + "}\n" +
		"spec:\n  chart: {spec: {chart: web}}\n"
}

const entryPoint = `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps, namespace: flux-system}
spec: {path: ./apps, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}
`

func configMap(name, rest string) string {
	return "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + "}\n" + rest + "\n"
}

// tiedObjects is a folder whose objects one replacement keeps in a single batch.
func tiedObjects(count int) map[string]string {
	var objects strings.Builder
	for i := range count {
		objects.WriteString(configMap(fmt.Sprint("c", i), "data: {a: b}"))
	}
	return map[string]string{"apps/many.yaml": objects.String(), "apps/kustomization.yaml": `resources: [web.yaml, many.yaml]
replacements:
  - source: {kind: HelmRelease, fieldPath: metadata.name}
    targets: [{select: {kind: ConfigMap}, fieldPaths: [data.a]}]
`}
}

func chainOfKustomizations(depth int) map[string]string {
	files := map[string]string{"apps/kustomization.yaml": "resources: [web.yaml, ../l0]\n"}
	for level := range depth {
		files[fmt.Sprintf("l%d/kustomization.yaml", level)] = fmt.Sprintf("resources: [../l%d]\n", level+1)
	}
	files[fmt.Sprintf("l%d/kustomization.yaml", depth)] = "resources: []\n"
	return files
}

// committed reads two trees from git, as only that refuses a file for its size.
func committed(t *testing.T, base, head map[string][]byte) (before, after fs.FS) {
	t.Helper()
	dir := t.TempDir()
	if err := casefile.Import(dir, base, head, head); err != nil {
		t.Fatal(err)
	}
	repo, err := gittree.Open(t.Context(), dir, casefile.Env())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(repo.Close)
	trees := slices.Collect(repo.Ancestors("HEAD", 2))
	if len(trees) != 2 {
		t.Fatalf("got %d trees: %v", len(trees), repo.Err())
	}
	return trees[1], trees[0]
}

func TestLimitOnBothSidesNeverPassesAMove(t *testing.T) {
	t.Parallel()
	nesting := "  values: {a: " + strings.Repeat("[", 201) + strings.Repeat("]", 201) + "}\n"
	aliases := "  values: {a: &a [" + strings.Repeat("x,", 400) + "], b: [" + strings.Repeat("*a ,", 400) + "]}\n"
	large := "# " + strings.Repeat("x", source.MaxFileSize) + "\n"
	beside := func(text string) map[string]string {
		return map[string]string{"apps/other.yaml": configMap("other", "spec:\n"+text)}
	}
	for _, c := range []struct {
		name, reason string
		// tail is added to the file of the release that moves.
		tail   string
		others map[string]string
	}{
		{"nesting", "nests deeper", nesting, nil},
		{"nesting beside it", "nests deeper", "", beside(nesting)},
		{"aliases", "aliases expand", aliases, nil},
		{"aliases beside it", "aliases expand", "", beside(aliases)},
		{"size", "32 MiB", large, nil},
		{"work", "work for kustomize", "", tiedObjects(7500)},
		{"kustomizations", "nest deeper", "", chainOfKustomizations(101)},
	} {
		for layout, entries := range map[string]map[string]string{"applied": {"clusters/prod/apps.yaml": entryPoint}, "without an entry point": nil} {
			t.Run(c.name+", "+layout, func(t *testing.T) {
				at := func(namespace string) map[string][]byte {
					files := map[string][]byte{"apps/web.yaml": []byte(releaseIn(namespace) + c.tail)}
					for _, more := range []map[string]string{c.others, entries} {
						for name, text := range more {
							files[name] = []byte(text)
						}
					}
					return files
				}
				base, head := committed(t, at("shop"), at("store"))
				for _, full := range []bool{false, true} {
					got, err := (&Parser{}).Compare(release.Trees{Base: base, Head: head, Full: full}, Options{}, Options{})
					refused := slices.ContainsFunc(got.Unread, func(u release.Unread) bool { return u.Limit != "" && strings.Contains(u.Reason, c.reason) })
					// A neighbour that nothing applies with the release does not hide its move.
					moved := slices.ContainsFunc(got.Changes, func(change release.Change) bool { return change.Move != nil })
					if err != nil || !refused && (!moved || entries != nil || c.tail != "") {
						t.Errorf("full %t: got %+v (%v)", full, got, err)
					}
				}
			})
		}
	}
}

func TestLimitThatTheChangeDoesNotFeedPasses(t *testing.T) {
	t.Parallel()
	trees := treetest.New(t)
	base := map[string][]byte{
		"clusters/prod/apps.yaml": []byte(entryPoint + "---\n" + strings.ReplaceAll(entryPoint, "apps", "deep")),
		"deep/deep.yaml":          []byte(configMap("deep", "data: "+strings.Repeat("[", 201)+strings.Repeat("]", 201))),
		"apps/web.yaml":           []byte(releaseIn("shop")),
	}
	head := maps.Clone(base)
	head["apps/web.yaml"] = []byte(releaseIn("store"))
	got, err := (&Parser{}).Compare(release.Trees{Base: trees(base), Head: trees(head)}, Options{}, Options{})
	if err != nil || len(got.Changes) != 1 || len(got.Gaps) != 1 || len(got.Unread)+len(got.Failures) > 0 {
		t.Errorf("want the move and one gap, got %+v (%v)", got, err)
	}
}
