package config

import (
	"bytes"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"golang.org/x/text/encoding/unicode"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/helmguard/helmguard/internal/app/policy"
	"github.com/helmguard/helmguard/parsers/flux"
	"github.com/helmguard/helmguard/parsers/terraform"
	"github.com/helmguard/helmguard/release"
	"github.com/helmguard/helmguard/rules"
)

func versionOne(t testing.TB) []byte {
	data, err := os.ReadFile("../../../testdata/released/config.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestVersionOneReadsWhole(t *testing.T) {
	want := &Config{
		Ignore: []string{"examples/**", "attic"},
		Rules: rules.Settings{
			Severities: map[string]release.Severity{"chart-changed": release.Error},
			Off:        map[string]bool{"release-removed": true, "unresolved-identity": true},
		},
		Standing: policy.Standing{Source: "c", Replace: []string{"sandbox/*"}, Protect: []string{"rook-ceph/*", "*/*"}, Stateless: release.Warning},
		Flux: &flux.Options{
			Roots: []flux.Root{{Name: "prod", Path: "deploy/clusters/prod", Source: "deploy", Vars: map[string]string{"STAGE": "prod"}, Version: "2.10"}},
			Vars:  map[string]string{"CLUSTER": "00"}, Version: "2.4",
		},
		Terraform: &terraform.Options{Roots: []terraform.Root{{Path: "infra", VarFiles: []string{"envs/prod.tfvars"}}}},
	}
	plain := versionOne(t)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(plain)
	for _, data := range [][]byte{plain, wide, append([]byte("\uFEFF---\r\n"), bytes.ReplaceAll(plain, []byte("\n"), []byte("\r\n"))...)} {
		if got, err := Parse("c", data); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v (%v), want %+v", got, err, want)
		}
	}
	if !want.Ignored("attic/a/b.yaml") || !want.Ignored("examples/a") || want.Ignored("apps/examples") {
		t.Error("ignore matches the wrong paths")
	}
}

// refused maps each bad configuration to what its message must hold. The schema refuses those that are marked.
var refused = map[string]struct {
	message  string
	bySchema bool
}{
	"ignroe: []":                          {`c:1: unknown key "ignroe": did you mean "ignore"?`, true},
	"rules:\n  chart-chnaged: note":       {`c:2: unknown rule "chart-chnaged": did you mean "chart-changed"?`, true},
	"rules: {chart-changed: warn}":        {`did you mean "warning"?`, true},
	"version: 2":                          {"upgrade", true},
	"ignore: examples":                    {"expected a list", true},
	"flux: {roots: [{name: prod}]}":       {"a root needs a path", true},
	"terraform: {roots: [{path: ../up}]}": {"not inside the repository", false},
	"flux: {version: latest}":             {"not a Flux version", false},
	`replace: ["*/*"]`:                    {"would approve every release", false},
	"protect: [a/b]\nprotect: [c/d]":      {"written twice", false},
	"version: 1\n---\nignore: [a]":        {"second document", false},
	"rules: [":                            {"c:1: it is not valid YAML (did not find expected node content)", false},
	"\nignore: *none":                     {"c:2: it is not valid YAML (an alias comes before its anchor", false},
	"flux: {<<: text}":                    {"c:1: expected keys with values", false},
	"ignore: [&a x]\nstateless: *a":       {`c:2: unknown severity "x"`, false},
	"ignore: &a [*a]":                     {"c:1: an alias is inside its own anchor", false},
}

func TestRefusals(t *testing.T) {
	for text, want := range refused {
		if _, err := Parse("c", []byte(text)); err == nil || !strings.Contains(err.Error(), want.message) {
			t.Errorf("%q gives %v, want %q", text, err, want.message)
		}
	}
}

func TestAliasesAndDocuments(t *testing.T) {
	for text, plain := range map[string]string{
		"replace: &a [a/b]\nprotect: *a":                            "replace: [a/b]\nprotect: [a/b]",
		"flux: {roots: [&a {path: a, name: x}, {path: b, <<: *a}]}": "flux: {roots: [{path: a, name: x}, {path: b, name: x}]}",
		"flux: {vars: {<<: ~, '<<a': b}}":                           "flux: {vars: {'<<a': b}}",
		"---\n# none\n---\nignore: [a]\n---\n~":                     "ignore: [a]",
		"rules: {<<: {chart-changed: note}, chart-changed: error}":  "rules: {chart-changed: error}",
		"rules: {<<: {chart-changed: off}, chart-changed: error}":   "rules: {chart-changed: error}",
		"flux: {vars: {A: &B x, *B : y}}":                           "flux: {vars: {A: x, x: y}}",
	} {
		got, err := Parse("c", []byte(text))
		if want, _ := Parse("c", []byte(plain)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %+v (%v), want %+v", text, got, err, want)
		}
	}
}

func TestAliasesAreBounded(t *testing.T) {
	text := "ignore: &a [" + strings.Repeat("a,", 2000) + "]\nprotect: [" + strings.Repeat("*a,", 2000) + "]"
	if _, err := Parse("c", []byte(text)); err == nil || !strings.HasPrefix(err.Error(), "c:2: its aliases expand") {
		t.Errorf("got %v, want the limit", err)
	}
}

func TestSchemaAgrees(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile("../../../helmguard.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	validate := func(text string) error {
		converted, _ := kubeyaml.YAMLToJSON([]byte(text))
		document, _ := jsonschema.UnmarshalJSON(bytes.NewReader(converted))
		return schema.Validate(document)
	}
	if err := validate(string(versionOne(t))); err != nil {
		t.Error(err)
	}
	for _, rule := range rules.All() {
		if err := validate("rules: {" + rule.ID + ": note}"); err != nil {
			t.Error(err)
		}
	}
	for text, want := range refused {
		if want.bySchema && validate(text) == nil {
			t.Errorf("the schema takes %q", text)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(versionOne(f))
	f.Add([]byte("flux: &a {<<: *a, roots: [*a]}"))
	for text := range refused {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if config, err := Parse("name", data); (config == nil) == (err == nil) || err != nil && !strings.HasPrefix(err.Error(), "name") {
			t.Errorf("got %v with error %v", config, err)
		}
	})
}

func TestOnlyAMergeKeyNeedsAMapping(t *testing.T) {
	if got, err := Parse("c", []byte("flux: {vars: {'<<': b}}")); err != nil || got.Flux.Vars["<<"] != "b" {
		t.Errorf("a quoted << gives %+v (%v)", got, err)
	}
	if _, err := Parse("c", []byte("<<: {ignore: [a]}\n<<: text")); err == nil || err.Error() != "c:2: expected keys with values" {
		t.Errorf("a second merge key with text gives %v", err)
	}
}
