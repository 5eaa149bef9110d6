package appset_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/parsers/argocd/internal/appset"
)

var tree = fstest.MapFS{
	"apps/My_App/a.yaml":        {},
	"apps/web/deep/a.yaml":      {},
	"apps/.hidden/a.yaml":       {},
	"envs/prod/config.json":     {Data: []byte(`{"app": {"name": "shop"}}`)},
	"envs/eu/stage/config.json": {Data: []byte(`[{"app": {"name": "a"}}, {"app": {"name": "b"}}]`)},
}

func generate(spec string) appset.Result {
	return appset.Generate(manifest.Parse([]byte(spec)).First(), appset.Inputs{
		Tree: tree, Files: &manifest.Cache{}, Repository: func(yamlnode.Node) (string, bool) { return ".", true },
		Clusters: []appset.Cluster{{Name: "East_1", Server: "https://east.example.com", Labels: map[string]string{"env": "prod"}, File: "clusters/east.yaml"}},
	})
}

func TestGenerators(t *testing.T) {
	const (
		plain, goTemplate = "", "goTemplate: true\n"
		folders           = `git: {directories: [{path: "apps/*"}]}`
		files             = `git: {files: [{path: "envs/*/config.json"}]}`
	)
	for _, test := range []struct{ name, settings, generator, template, want string }{
		{"a star stops at a folder, and skips hidden ones", plain, folders, "{{path.basenameNormalized}}.{{path[0]}}", "my-app.apps web.apps"},
		{"segments", goTemplate, folders, "{{index .path.segments 1 | lower}}", "my_app web"},
		{"a prefix", plain, `git: {pathParamPrefix: app, directories: [{path: apps/web}]}`, "{{app.path.basename}}", "web"},
		{"a star crosses folders for files", plain, files, "{{app.name}}-{{path.basename}}", "a-stage b-stage shop-prod"},
		{"a missing key stays", plain, "list: {elements: [{a: x}]}", "{{ a }}-{{b}}", "x-{{b}}"},
		{"a missing key in Go", goTemplate, "list: {elements: [{a: x}]}", "{{.b}}", "<no value>"},
		{"a missing key that must fail", goTemplate + "goTemplateOptions: [missingkey=error]\n", "list: {elements: [{a: x}]}", "{{.b}}", "error"},
		{"a selector", plain, "list: {elements: [{a: one}, {a: two}]}, selector: {matchLabels: {a: two}}", "{{a}}", "two"},
		{"the local cluster too", plain, "clusters: {}", "{{nameNormalized}}", "east-1 in-cluster"},
		{"no local cluster with a selector", goTemplate, "clusters: {selector: {matchLabels: {env: prod}}, values: {v: '{{.metadata.labels.env}}'}}", "{{.values.v}}", "prod"},
		{"clusters that are not seen", plain, "clusters: {selector: {matchLabels: {env: dev}}}", "{{name}}", "${clusters.name}"},
		{"a second that uses the first", plain, `matrix: {generators: [{list: {elements: [{e: prod}]}}, {git: {files: [{path: "envs/{{e}}/config.json"}]}}]}`, "{{e}}-{{app.name}}", "prod-shop"},
		{"a matrix of one", plain, "matrix: {generators: [{list: {elements: [{a: x}]}}]}", "{{a}}", "error"},
		{"a merge", plain, "merge: {mergeKeys: [k], generators: [{list: {elements: [{k: a, v: old}, {k: b, v: old}]}}, {list: {elements: [{k: b, v: new}, {k: c, v: new}]}}]}", "{{k}}-{{v}}", "a-old b-new"},
		{"another generator", goTemplate, "scmProvider: {}", "app-{{.repository}}", "app-${scmProvider.repository}"},
		{"the controller's functions", goTemplate, "list: {elements: [{a: Feature/Long_Name}]}", "{{normalize .a}}.{{slugify 14 .a}}", "feature-long-name.feature-long"},
		{"no network", goTemplate, "list: {elements: [{a: x}]}", `{{getHostByName "localhost"}}`, "error"},
	} {
		result := generate(test.settings + "generators: [{" + test.generator + "}]\ntemplate: {metadata: {name: '" + test.template + "'}}")
		var names []string
		for _, app := range result.Applications {
			names = append(names, token.Show(app.Node.Text("metadata", "name")))
		}
		if result.Err != nil {
			names = append(names, "error")
		}
		if got := strings.Join(names, " "); got != test.want {
			t.Errorf("%s: got %s (%v), want %s", test.name, got, result.Err, test.want)
		}
	}
}

func TestFinalizer(t *testing.T) {
	for settings, want := range map[string]string{
		"template: {}": appset.Finalizer,
		"template: {metadata: {finalizers: [other]}}":                         "other",
		"template: {}\nsyncPolicy: {preserveResourcesOnDeletion: true}":       "",
		"template: {spec: {syncPolicy: {preserveResourcesOnDeletion: true}}}": appset.Finalizer,
	} {
		app := generate("generators: [{list: {elements: [{a: x}]}}]\n" + settings).Applications[0]
		if got := strings.Join(app.Node.Texts("metadata", "finalizers"), " "); got != want {
			t.Errorf("%s: got %q, want %q", settings, got, want)
		}
	}
}
