package chart

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/helmguard/helmguard/release"
)

func metadata(name, more string) string {
	return "apiVersion: v2\nname: " + name + "\nversion: 1.0.0\n" + more
}

func named(name string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: '" + name + "'\n"
}

// tree holds the chart web, and further paths and contents in turn.
func tree(files ...string) fstest.MapFS {
	fsys := fstest.MapFS{"web/Chart.yaml": {Data: []byte(metadata("web", ""))}}
	for file := range slices.Chunk(files, 2) {
		fsys[file[0]] = &fstest.MapFile{Data: []byte(file[1])}
	}
	return fsys
}

// archive packs a chart from paths and contents in turn.
func archive(name string, files ...string) string {
	var packed bytes.Buffer
	zipper, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	writer := tar.NewWriter(zipper)
	for file := range slices.Chunk(append([]string{"Chart.yaml", metadata(name, "")}, files...), 2) {
		_ = writer.WriteHeader(&tar.Header{Name: name + "/" + file[0], Size: int64(len(file[1])), Mode: 0o644})
		_, _ = writer.Write([]byte(file[1]))
	}
	_ = errors.Join(writer.Close(), zipper.Close())
	return packed.String()
}

func inShop(name string) release.Identity {
	return release.Identity{Namespace: release.Known("shop"), Name: release.Known(name)}
}

// describe gives the names of a rendering's objects, or its error.
func describe(rendering Rendering, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	var words []string
	for _, object := range rendering.Objects {
		words = append(words, object.Name)
	}
	for _, name := range rendering.Absent {
		words = append(words, "without:"+name)
	}
	return strings.Join(words, " ")
}

func renderer(t *testing.T, pull PullFunc) *Renderer {
	r := NewRenderer(pull)
	t.Cleanup(r.Close)
	return r
}

func TestRender(t *testing.T) {
	const template = "web/templates/a.yaml"
	needs := func(dependency string) string {
		return metadata("web", "dependencies:\n- {version: 1.0.0, "+dependency+"}\n")
	}
	values := func(text string) []release.Values { return []release.Values{{YAML: []byte(text)}} }
	db := archive("db", "templates/a.yaml", named("{{ .Chart.Name }}"))
	for name, test := range map[string]struct {
		files   []string
		install release.Install
		want    string
	}{
		"release":      {files: []string{template, named("{{ .Release.Namespace }}.{{ .Release.Name }}")}, want: "shop.site"},
		"archive":      {[]string{"db.tgz", db}, release.Install{ChartPath: "db.tgz"}, "db"},
		"BOM and CRLF": {files: []string{template, "\uFEFF" + strings.ReplaceAll(named("a")+"---\n"+named("b"), "\n", "\r\n")}, want: "a b"},
		"layers": {
			[]string{"web/values.yaml", "m: {a: chart, b: chart, c: chart, gone: chart}", template, named("{{ values .Values.m | sortAlpha | join `-` }}-{{ kindOf .Values.t }}-{{ kindOf .Values.s }}")},
			release.Install{Values: []release.Values{{YAML: []byte("m: {b: one, c: one, gone: null}")}, {Set: "m.c=set,t=true"}, {SetString: "s=true"}}},
			"chart-one-set-bool-string",
		},
		"values files": {
			[]string{"web/values.yaml", "a: chart\nb: chart", "x.yaml", "b: x1\nc: x1", "y.yaml", "c: y1", template, named("{{ .Values.a }}-{{ .Values.b }}-{{ .Values.c }}")},
			release.Install{ValuesFiles: []string{"x.yaml", "y.yaml"}}, "-x1-y1",
		},
		"not manifests": {
			files: []string{
				"web/.helmignore", "*.bak\nold/\n", "web/templates/a.bak", named("ignored"), "web/templates/old/a.yaml", named("ignored"), "web/crds/a.yaml", named("crd"),
				"web/templates/NOTES.txt", "a: [", "web/templates/test.yaml", named("test") + "  annotations: {helm.sh/hook: test}", template, "# nothing\n---\n" + named("a"),
			},
			want: "a",
		},
		"list":            {files: []string{template, "kind: List\nitems: [{kind: Secret, metadata: {name: a}}]"}, want: "a"},
		"vendored":        {files: []string{"web/Chart.yaml", needs("name: db, alias: store, repository: '@acme'"), "web/charts/db-1.0.0.tgz", db}, want: "store"},
		"switched off":    {[]string{"web/Chart.yaml", needs("name: db, condition: db.enabled"), "web/charts/db-1.0.0.tgz", db}, release.Install{Values: values("db: {enabled: false}")}, ""},
		"in the tree":     {files: []string{"web/Chart.yaml", needs("name: db, repository: 'file://../db'"), "db/Chart.yaml", metadata("db", ""), "db/templates/a.yaml", named("db")}, want: "db"},
		"out of the tree": {files: []string{"web/Chart.yaml", needs("name: db, repository: 'file://../../db'")}, want: "without:db"},
		"absent":          {files: []string{"web/Chart.yaml", needs("name: db, repository: '@acme'"), template, named("a")}, want: "a without:db"},
		"absent and off":  {[]string{"web/Chart.yaml", needs("name: db, condition: db.enabled")}, release.Install{Values: values("db: {enabled: false}")}, ""},
		"absent library": {
			files: []string{"web/Chart.yaml", needs("name: common"), template, "\n{{ include `common.all` . }}"},
			want:  "error: the chart does not render at web/templates/a.yaml:2, and lacks its dependency common",
		},
		"its own dependency": {files: []string{"web/Chart.yaml", needs("name: web, repository: 'file://.'")}, want: "error: " + errTooLarge.Error()},
		"remote":             {nil, release.Install{Repository: "@acme", ChartName: "web"}, "error: " + ErrRemote.Error()},
		"no such folder":     {nil, release.Install{ChartPath: "gone"}, "error: gone cannot be read"},
	} {
		t.Run(name, func(t *testing.T) {
			if test.install.ChartPath+test.install.ChartName == "" {
				test.install.ChartPath = "web"
			}
			if got := describe(renderer(t, nil).Render(t.Context(), tree(test.files...), &test.install, inShop("site"))); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestPulledCharts(t *testing.T) {
	pull := func(_ context.Context, repository, name, version string) ([]byte, error) {
		if repository != "@acme" {
			return nil, errors.New("no such repository")
		}
		return []byte(archive(name, "templates/a.yaml", named("v"+version+"{{ .Values.suffix }}"), "prod.yaml", "suffix: -prod")), nil
	}
	files := tree(
		"web/Chart.yaml", metadata("all", "dependencies: [{name: web, version: '*', repository: '@acme'}]"),
		"web/Chart.lock", "dependencies: [{name: web, version: 2.0.0}]",
	)
	for want, install := range map[string]release.Install{
		"v1.0.0-prod": {Repository: "@acme", ChartName: "web", Version: "1.0.0", ValuesFiles: []string{"./prod.yaml"}},
		"v2.0.0":      {ChartPath: "web"},
		"error: the chart cannot be pulled: no such repository": {Repository: "@other", ChartName: "web"},
	} {
		if got := describe(renderer(t, pull).Render(t.Context(), files, &install, inShop("site"))); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestEachChartAndValuesRenderOnce(t *testing.T) {
	for template, want := range map[string]int{
		"{{ .Release.Name }}-{{ .Release.Namespace }}": exactRenderings + 1,
		// No shared rendering can stand for one that takes the name apart.
		"app{{ .Release.Name | trimPrefix `app` }}-shop": 30 + 1,
	} {
		r, files := renderer(t, nil), tree("web/templates/a.yaml", named(template))
		for i := range 2 * 30 {
			name := fmt.Sprint("app", i%30)
			if got := describe(r.Render(t.Context(), files, &release.Install{ChartPath: "web"}, inShop(name))); got != name+"-shop" {
				t.Fatalf("got %q for %s", got, name)
			}
		}
		if r.renderings != want {
			t.Errorf("%s is rendered %d times, want %d", template, r.renderings, want)
		}
	}
}

func TestOneRendererTellsTreesApart(t *testing.T) {
	r := renderer(t, nil)
	for _, name := range []string{"base", "head", "base"} {
		files := tree("web/templates/a.yaml", named(name))
		if got := describe(r.Render(t.Context(), files, &release.Install{ChartPath: "web"}, inShop("site"))); got != name {
			t.Errorf("got %q, want %q", got, name)
		}
	}
	if r.renderings != 2 {
		t.Errorf("two trees took %d renderings", r.renderings)
	}
}

func TestSecretsStayOut(t *testing.T) {
	const secret = "hunter2"
	for _, template := range []string{
		"{{ fail .Values.password }}", "{{ required .Values.password .Values.none }}", "{{ include .Values.password . }}",
		"{{ tpl (print `{{` .Values.password) . }}", "{{ .Values.password }}", "{{ index .Values.list .Values.password }}",
		"{{ fail (print `template: ` .Values.password `:1`) }}",
	} {
		install := &release.Install{ChartPath: "web", Values: []release.Values{{Set: "list={a},password=" + secret}}}
		got := describe(renderer(t, nil).Render(t.Context(), tree("web/templates/a.yaml", template), install, inShop("site")))
		if !strings.Contains(got, "web/templates/a.yaml") || strings.Contains(got, secret) {
			t.Errorf("%s gives %q, want the file and no secret", template, got)
		}
	}
	r, files := renderer(t, nil), tree("web/templates/a.yaml", named("{{ .Release.Name }}-data"))
	for _, values := range []release.Values{{YAML: []byte("[" + secret)}, {Set: secret}} {
		_, err := r.Render(t.Context(), files, &release.Install{ChartPath: "web", Values: []release.Values{values}}, inShop("site"))
		if err == nil || strings.Contains(err.Error(), secret) {
			t.Errorf("got %v, want an error without the secret", err)
		}
	}
	id := release.Identity{Namespace: release.Known("shop"), Name: release.Secret(release.Known(secret))}
	if got := describe(r.Render(t.Context(), files, &release.Install{ChartPath: "web"}, id)); got != "[secret]-data" {
		t.Errorf("a secret name gives %q", got)
	}
}

func TestNoConnectionWithoutAPuller(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s is requested", r.URL) }))
	defer server.Close()
	files := tree(
		"web/Chart.yaml", metadata("web", "dependencies: [{name: db, version: 1.0.0, repository: '"+server.URL+"'}]"),
		"web/values.schema.json", `{"$ref": "`+server.URL+`/schema.json"}`,
		"web/templates/a.yaml", named("a{{ getHostByName `127.0.0.1` }}{{ lookup `v1` `Secret` `` `` | len }}"),
	)
	if got := describe(renderer(t, nil).Render(t.Context(), files, &release.Install{ChartPath: "web"}, inShop("site"))); got != "a0 without:db" {
		t.Errorf("got %q, want empty answers", got)
	}
}

func TestHostileCharts(t *testing.T) {
	template := func(text string) fstest.MapFS { return tree("web/templates/a.yaml", text) }
	loop := tree()
	loop["web/again"] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte(".")}
	for name, test := range map[string]struct {
		files   fstest.MapFS
		timeout time.Duration
		want    string
	}{
		"endless loop":     {template("{{ range 9000000000000 }}{{ end }}"), time.Second / 2, errTime.Error()},
		"huge output":      {template("{{ $a := repeat 1000000 `a` }}{{ range 100000 }}{{ $a }}{{ end }}"), time.Minute, errMemory.Error()},
		"huge value":       {template("{{ repeat 4000000000 `a` }}"), time.Minute, errMemory.Error()},
		"include itself":   {template("{{ define `a` }}{{ include `a` . }}{{ end }}{{ include `a` . }}"), time.Minute, "does not render"},
		"value in itself":  {template("{{ $a := dict }}{{ $_ := set $a `a` $a }}{{ print $a }}"), time.Minute, errCrash.Error()},
		"panic":            {template("{{ div 1 0 }}"), time.Minute, "does not render"},
		"many objects":     {template("{{ range 10001 }}\n---\nkind: a\n{{ end }}"), time.Minute, "10000 objects"},
		"archive bomb":     {tree("web/charts/a.tgz", archive("a", "a", strings.Repeat("a", 6<<20))), time.Minute, "too large"},
		"folder in itself": {loop, time.Minute, errTooLarge.Error()},
	} {
		t.Run(name, func(t *testing.T) {
			test.files["ok.tgz"] = &fstest.MapFile{Data: []byte(archive("ok", "templates/a.yaml", named("ok")))}
			r, files := renderer(t, nil), test.files
			r.timeout = test.timeout
			if got := describe(r.Render(t.Context(), files, &release.Install{ChartPath: "web"}, inShop("site"))); !strings.Contains(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
			r.timeout, r.spent = time.Minute, 0
			if got := describe(r.Render(t.Context(), files, &release.Install{ChartPath: "ok.tgz"}, inShop("site"))); got != "ok" {
				t.Errorf("the next chart gives %q", got)
			}
		})
	}
}
