package kustomize_test

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/source"
)

// profile is that of a made-up tool, so that nothing here can rest on Flux's kinds.
var profile = &kustomize.Profile{
	Tool: "Shipper", Command: "shipper build",
	Kinds: []kustomize.Kind{
		{API: "shipper.example", Kind: "App", Own: true, Release: true, IdentityFields: [][]string{{"spec", "target"}}},
		{API: "v1", Kind: "ConfigMap"},
	},
	ValuesKey:     "helm",
	ReleaseFields: map[string][]string{"target": nil, "sync": {"prune"}},
}

type files map[string]string

// view shows a tree as it is.
type view struct{ tree fstest.MapFS }

func (f files) view() view {
	tree := fstest.MapFS{}
	for name, text := range f {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return view{tree}
}

func (v view) Stat(name string) kustomize.PathInfo {
	info := kustomize.PathInfo{Tree: v.tree, Path: name, ID: source.ID(v.tree, name)}
	if stat, err := fs.Stat(v.tree, name); err == nil && stat.IsDir() {
		info.Type = kustomize.Folder
	} else if err == nil {
		info.Type = kustomize.File
	}
	return info
}

func (v view) List(dir string) []string {
	var names []string
	entries, _ := fs.ReadDir(v.tree, dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func app(name string) string {
	return "apiVersion: shipper.example/v1\nkind: App\nmetadata:\n  name: " + name + "\nspec:\n  target: shop\n  helm: {size: 1}\n"
}

const service = "apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec: {type: ClusterIP}\n"

// overApp returns a folder with one App, one Service and a kustomization with further lines.
func overApp(lines string, more ...string) files {
	f := files{"top/app.yaml": app("web"), "top/service.yaml": service, "top/kustomization.yaml": "resources: [app.yaml, service.yaml]\n" + lines}
	for pair := range slices.Chunk(more, 2) {
		f[pair[0]] = pair[1]
	}
	return f
}

func patch(kind, text string) string {
	return fmt.Sprintf("patches:\n  - target: {kind: %s}\n    patch: %q\n", kind, text)
}

func newBuilder(full bool) *kustomize.Builder {
	b := kustomize.NewBuilder(profile)
	b.Full = full
	return b
}

func plan(b *kustomize.Builder, f files, spec kustomize.Spec) *kustomize.Kustomization {
	spec.Path = "top"
	return b.Planner(f.view(), kustomize.Current).Plan(spec)
}

func apps(t *testing.T, output *kustomize.Output) string {
	t.Helper()
	if output.Err != nil {
		t.Fatal(output.Err)
	}
	var lines []string
	for _, o := range output.Objects {
		if o.Kind == "App" {
			lines = append(lines, fmt.Sprintf("%s/%s in %s from %s", o.Namespace, o.Name, o.Node.Text("spec", "target"), o.Location()))
		}
	}
	return strings.Join(lines, "; ")
}

func TestEveryKindOfBuildGivesTheSameIdentities(t *testing.T) {
	t.Parallel()
	const retarget = "apiVersion: shipper.example/v1\nkind: App\nmetadata: {name: web}\nspec: {target: store, helm: {size: 2}}\n"
	for name, test := range map[string]struct {
		files files
		spec  kustomize.Spec
		want  string
	}{
		"no change":                   {files: overApp(""), want: "/web in shop from top/app.yaml:4"},
		"namespace":                   {files: overApp("namespace: a"), want: "a/web in shop from top/app.yaml:4"},
		"an unknown field at the top": {files: overApp("namespaces: a"), want: "/web in shop from top/app.yaml:4"},
		"the spec wins":               {files: overApp("namespace: a"), spec: kustomize.Spec{TargetNamespace: "b", NamePrefix: "x-"}, want: "b/x-web in shop from top/app.yaml:4"},
		"untargeted patch":            {files: overApp("patches: [{path: p.yaml}]", "top/p.yaml", retarget), want: "/web in store from top/app.yaml:4"},
		"deprecated patch":            {files: overApp("patchesStrategicMerge: [p.yaml]", "top/p.yaml", retarget), want: "/web in store from top/app.yaml:4"},
		"JSON patch":                  {files: overApp(patch("A.*", "- {op: replace, path: /spec/target, value: store}")), want: "/web in store from top/app.yaml:4"},
		"copy from values":            {files: overApp(patch("App", "- {op: copy, from: /spec/helm/size, path: /spec/target}")), want: "/web in 1 from top/app.yaml:4"},
		"deleting patch":              {files: overApp(patch("App", "{kind: App, metadata: {name: any}, $patch: delete}"))},
		"replacement from a kind that is not needed": {
			files: overApp("replacements: [{source: {kind: Service, fieldPath: spec.type}, targets: [{select: {kind: App}, fieldPaths: [spec.target]}]}]"),
			want:  "/web in ClusterIP from top/app.yaml:4",
		},
		"component": {
			files: overApp("components: [../c]", "c/kustomization.yaml", "kind: Component\nnamespace: c\nresources: [db.yaml]", "c/db.yaml", app("db")),
			want:  "c/web in shop from top/app.yaml:4; c/db in shop from c/db.yaml:4",
		},
		"one base twice": {
			files: files{
				"top/kustomization.yaml": "resources: [../a, ../b]", "base/kustomization.yaml": "resources: [app.yaml]", "base/app.yaml": app("web"),
				"a/kustomization.yaml": "{resources: [../base], namespace: a}", "b/kustomization.yaml": "{resources: [../base], namespace: b}",
			},
			want: "a/web in shop from base/app.yaml:4; b/web in shop from base/app.yaml:4",
		},
		"a folder without a kustomization": {
			files: files{"top/a.yaml": app("a"), "top/deep/b.yml": "---\n" + app("b"), "top/notes.txt": "{"},
			want:  "/a in shop from top/a.yaml:4; /b in shop from top/deep/b.yml:5",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for kind, build := range map[string]func(*kustomize.Kustomization) *kustomize.Output{
				"identity": newBuilder(false).BuildIdentities, "complete": newBuilder(false).Build, "without savings": newBuilder(true).Build,
			} {
				if got := apps(t, build(plan(newBuilder(false), test.files, test.spec))); got != test.want {
					t.Errorf("the %s build gives %q, want %q", kind, got, test.want)
				}
			}
		})
	}
}

func TestAnIdentityBuildKeepsWhatTheProfileReads(t *testing.T) {
	t.Parallel()
	for spec, kept := range map[string]bool{"helm: {size: 2}": false, "sync: {wait: true}": false, "sync: {prune: true}": true, "target: store": true} {
		b := newBuilder(false)
		top := plan(b, overApp(patch("App", "{kind: App, metadata: {name: any}, spec: {"+spec+"}}")), kustomize.Spec{})
		identities, complete := b.BuildIdentities(top), b.Build(top)
		if len(identities.Objects) != 1 || len(complete.Objects) != 2 {
			t.Fatalf("%s: %d and %d objects, want the Service in the complete build alone", spec, len(identities.Objects), len(complete.Objects))
		}
		specOf := func(o *kustomize.Object) string {
			spec := o.WithBody(o.Body()).Get("spec")
			return spec.Text("target") + spec.Get("sync").Flow() + spec.Get("helm").Flow()
		}
		if equal := specOf(identities.Objects[0]) == specOf(complete.Objects[0]); equal != kept || identities.LacksFields == kept {
			t.Errorf("%s: the identity build gives %s, and LacksFields is %t", spec, specOf(identities.Objects[0]), identities.LacksFields)
		}
	}
}

func TestErrorsNameTheRealFileAndNoValue(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		files      files
		at, reason string
	}{
		{overApp("components:\n  - ../gone"), "top/kustomization.yaml:3", "../gone does not exist"},
		{overApp("components: [../../outside]"), "top/kustomization.yaml:2", "does not exist in the repository"},
		{overApp("bases: [../b]", "b/kustomization.yaml", "resources: []\nnamespaces: a"), "b/kustomization.yaml:2", `no field "namespaces"`},
		{overApp("bases: [../b]", "b/kustomization.yaml", "resources: [../top]"), "b/kustomization.yaml:1", "leads back"},
		{overApp("helmCharts: [{name: a}]"), "top/kustomization.yaml:2", "Shipper does not enable helmCharts"},
		{overApp("", "top/service.yaml", "a: 1\n b: hunter2"), "top/service.yaml:2", "not valid YAML"},
		{overApp("", "top/service.yaml", app("web")), "top/service.yaml:4", "App web is in the build twice"},
		{overApp("patches: [{path: p.yaml}]", "top/p.yaml", app("db")), "top/p.yaml:4", "a patch names App db"},
		{overApp(patch("App", "- {op: test, path: /spec/target, value: hunter2}")), "top/kustomization.yaml", "testing value /spec/target failed"},
		{overApp("transformers: [t.yaml]", "top/t.yaml", "{apiVersion: x/v1, kind: Exec, metadata: {name: a}}"), "top/kustomization.yaml:2", "Shipper runs only"},
	} {
		b := newBuilder(false)
		got := b.Build(plan(b, test.files, kustomize.Spec{})).Err
		if got == nil || got.At.String() != test.at || !strings.Contains(got.Reason, test.reason) || strings.Contains(got.Reason, "hunter2") || got.Limit {
			t.Errorf("got %v, want %s: %s", got, test.at, test.reason)
		}
	}
}

func TestRemoteContentIsAGap(t *testing.T) {
	t.Parallel()
	const remote = "bases: ['https://me:hunter2@git.invalid/base?ref=v1']\n"
	b := newBuilder(false)
	top := plan(b, overApp(remote+"patches: [{path: p.yaml}]", "top/p.yaml", app("elsewhere")), kustomize.Spec{})
	output := b.Build(top)
	if got := apps(t, output); got == "" || len(output.Gaps) != 1 || output.Gaps[0].Reason != "remote content is not fetched: https://git.invalid/base" {
		t.Errorf("got %q with gaps %v", got, output.Gaps)
	}
	if got := top.Remotes(); len(got) != 1 || got[0].Ref != "v1" || got[0].At.Line != 2 {
		t.Errorf("remotes are %+v", got)
	}
	settings := func(spec string) string {
		return b.RemoteSettings(plan(b, overApp(remote+patch("App", "{kind: App, spec: {"+spec+"}}")), kustomize.Spec{}))["patches"]
	}
	if settings("target: a") == settings("target: b") || settings("helm: a") != settings("helm: b") {
		t.Error("the settings must follow the profile's identity fields, and no others")
	}
}

func manyApps(count int) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(app(fmt.Sprint("app", i)) + "---\n")
	}
	return text.String()
}

func TestADuplicateIsFoundAcrossBatches(t *testing.T) {
	t.Parallel()
	b := newBuilder(false)
	got := b.Build(plan(b, overApp("", "top/service.yaml", manyApps(200)+app("web")), kustomize.Spec{})).Err
	if got == nil || got.At.String() != "top/service.yaml:1604" || got.Duplicate.String() != "top/app.yaml:4" {
		t.Errorf("got %+v", got)
	}
}

func TestWorkIsCountedBeforeKustomizeRuns(t *testing.T) {
	t.Parallel()
	// A replacement keeps all objects in one batch.
	b, replacement := newBuilder(false), "replacements: [{source: {name: web}, targets: [{select: {kind: App}, fieldPaths: [spec.target]}]}]"
	got := b.Build(plan(b, overApp(replacement, "top/service.yaml", manyApps(8000)), kustomize.Spec{})).Err
	if !got.IsLimit() || !strings.Contains(got.Reason, "more work") {
		t.Errorf("got %+v, want the limit on work", got)
	}
}

func TestPlansAreEqualWhereTheirFilesAre(t *testing.T) {
	t.Parallel()
	b := newBuilder(false)
	base := plan(b, overApp(""), kustomize.Spec{})
	if same := plan(b, overApp("", "top/unused.yaml", "{"), kustomize.Spec{}); !base.Equal(same) || b.Build(base) != b.Build(same) {
		t.Error("a file that is not read gives another build")
	}
	if base.Equal(plan(b, overApp("", "top/app.yaml", app("db")), kustomize.Spec{})) || base.Equal(plan(b, overApp(""), kustomize.Spec{NameSuffix: "-a"})) {
		t.Error("another file or another spec gives the same build")
	}
}

func TestFeeds(t *testing.T) {
	t.Parallel()
	b := newBuilder(false)
	output := b.Build(plan(b, files{
		"top/kustomization.yaml": "{resources: [../base], components: [../c], patches: [{path: web.yaml}, {path: db.yaml}]}",
		"top/web.yaml":           app("web"), "top/db.yaml": app("db"), "c/kustomization.yaml": "{kind: Component, namespace: c}",
		"base/kustomization.yaml": "resources: [apps.yaml]", "base/apps.yaml": app("web") + "---\n" + app("db"),
	}, kustomize.Spec{}))
	if output.Err != nil {
		t.Fatal(output.Err)
	}
	want := []string{"base/kustomization.yaml", "top/kustomization.yaml", "c/kustomization.yaml", "top/web.yaml"}
	if got := slices.Compact(b.Feeds(output.Objects[0])); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// mounted shows another tree's folder under its own name.
type mounted struct {
	view
	dir   string
	other view
}

func (m mounted) at(name string) view {
	if source.Under(name, m.dir) {
		return m.other
	}
	return m.view
}

func (m mounted) Stat(name string) kustomize.PathInfo { return m.at(name).Stat(name) }
func (m mounted) List(dir string) []string            { return m.at(dir).List(dir) }

func TestABuildCanSpanTrees(t *testing.T) {
	t.Parallel()
	b := newBuilder(false)
	both := mounted{
		files{"top/kustomization.yaml": "{resources: [../base], namespace: a}"}.view(),
		"base", files{"base/kustomization.yaml": "resources: [app.yaml]", "base/app.yaml": app("web")}.view(),
	}
	if got := apps(t, b.Build(b.Planner(both, kustomize.Current).Plan(kustomize.Spec{Path: "top"}))); got != "a/web in shop from base/app.yaml:4" {
		t.Errorf("got %q", got)
	}
}
