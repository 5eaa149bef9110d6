package layout_test

import (
	"testing"
	"testing/fstest"

	"github.com/helmguard/helmguard/internal/shared/layout"
)

func TestSampleFolder(t *testing.T) {
	tree := fstest.MapFS{"envs/prod/main.tf": {}, "envs/test/main.tf": {}, "envs/testdata/main.tf": {}}
	for _, test := range []struct {
		root     string
		declared bool
		want     string
	}{
		{"examples/basic", true, "examples"},
		{"modules/db/examples/basic", false, "modules/db/examples"},
		{"tests/upgrade", true, "tests"},
		{"infra/test", false, "infra/test"},
		{"infra/test", true, ""},
		{"envs/test", false, ""},
		{"envs/testdata", true, "envs/testdata"},
		{"clusters/example", false, ""},
		{"apps/testkube", false, ""},
	} {
		if got := layout.SampleFolder(test.root, test.declared, layout.Folders(tree)); got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

func TestIsTemplate(t *testing.T) {
	for line, want := range map[string]bool{
		"{% if web %}":               true,
		"%{ if web ~}":               true,
		"  name: {{ .Values.name }}": true,
		"  name = <%= name %>":       true,
		`  text: "{{ .Labels.job }}`: false,
		"  # name: {{ name }}":       false,
		"  a: b: c":                  false,
	} {
		if got := layout.IsTemplate([]string{"first", line, "last"}, 2); got != want {
			t.Errorf("%s: got %t", line, got)
		}
	}
	if layout.IsTemplate([]string{"{{ far from the error }}", "a", "b", "a: b: c"}, 4) {
		t.Error("a directive that parsed counts as evidence")
	}
}

func TestIsPlaceholder(t *testing.T) {
	for value, want := range map[string]bool{
		"<your project>": true, "gs://<bucket>/state": true, "YOUR_CLUSTER": true,
		"shop": false, ">= 1.0, < 2.0": false, "Ops <ops@example.com>": false, "yourkit": false,
	} {
		if got := layout.IsPlaceholder(value); got != want {
			t.Errorf("%s: got %t", value, got)
		}
	}
}

func TestOtherStages(t *testing.T) {
	for names, want := range map[[2]string]bool{
		{"envs/prod", "envs/staging"}: true, {"prd-east", "Production/west"}: false, {"prod", "shared"}: false,
	} {
		if got := layout.OtherStages(layout.Words(names[0]), layout.Words(names[1])); got != want {
			t.Errorf("%v: got %t", names, got)
		}
	}
}
