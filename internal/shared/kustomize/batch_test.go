package kustomize_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
)

func labelling(target string) string {
	return fmt.Sprintf("  - target: {%s}\n    patch: '- {op: add, path: /metadata/labels, value: {patched: here}}'\n", target)
}

// renaming holds pairs of lines: one that gives an object another name or kind, and a patch that selects it by that.
var renaming = [][2]string{
	{"namePrefix: x-\n", labelling("name: x-app9")},
	{"namespace: shop\n", labelling("kind: Namespace, name: shop")},
	{"configMapGenerator: [{name: made, literals: [a=b]}]\n", labelling("name: made")},
	{patch("App, name: app5", "- {op: replace, path: /metadata/name, value: other}"), labelling("name: other")},
	{patch("App, name: app5", "- {op: replace, path: /metadata, value: {name: other}}"), labelling("name: other")},
	{patch("App, name: app5", "- {op: replace, path: /kind, value: Tool}"), labelling("kind: Tool")},
	{patch("App, name: app5", "{apiVersion: shipper.example/v1, kind: App, metadata: {name: other}}") + "    options: {allowNameChange: true}\n", labelling("name: other")},
	{"replacements: [{source: {name: app1, fieldPath: spec.target}, targets: [{select: {name: app2}, fieldPaths: [metadata.name]}]}]\n", labelling("name: shop")},
	{"", labelling("name: 'app1.*'")},
	{"", labelling("kind: Service")},
	{"", "  - target: {name: absent}\n    patch: 'no patch'\n"},
}

// objectsOf prints all that a build gives.
func objectsOf(output *kustomize.Output) (lines []string) {
	if output.Err != nil {
		return []string{output.Err.Reason}
	}
	for _, object := range output.Objects {
		lines = append(lines, fmt.Sprint(object.Meta, object.Node.Get("metadata", "labels").Text("patched"), object.WithBody(object.Body()).Text("spec", "helm", "size")))
	}
	slices.Sort(lines)
	return lines
}

func TestABatchGetsEveryPatchThatSelectsOneOfItsObjects(t *testing.T) {
	t.Parallel()
	const count = 70
	random, shared := rand.New(rand.NewPCG(1, 1)), newBuilder(false)
	documents := []string{"apiVersion: v1\nkind: Namespace\nmetadata: {name: placeholder}\n", service}
	for i := range count {
		documents = append(documents, app(fmt.Sprint("app", i)))
	}
	for _, lines := range renaming {
		resize := fmt.Sprintf("  - target: {name: app%d}\n    patch: '- {op: replace, path: /spec/helm/size, value: 2}'\n", 10+random.IntN(count-10))
		f := files{
			"base/objects.yaml": strings.Join(documents, "---\n"), "base/kustomization.yaml": "resources: [objects.yaml]\n" + lines[0],
			"top/last.yaml":          strings.ReplaceAll(strings.Join(documents[2:20], "---\n"), "name: app", "name: last"),
			"top/kustomization.yaml": "resources: [../base, last.yaml]\npatches:\n" + resize + lines[1],
		}
		whole := newBuilder(true)
		got, want := objectsOf(shared.Build(plan(shared, f, kustomize.Spec{}))), objectsOf(whole.Build(plan(whole, f, kustomize.Spec{})))
		if !slices.Equal(got, want) {
			t.Errorf("with %q:\nin batches: %q\nat once: %q", lines, got, want)
		}
		if fails := len(want) < count; fails != strings.Contains(lines[1], "no patch") {
			t.Errorf("with %q, the build gives %q", lines, want)
		}
	}
}
