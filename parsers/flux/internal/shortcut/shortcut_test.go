package shortcut_test

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/parsers/flux/internal/shortcut"
	"github.com/helmguard/helmguard/release"
)

var repository = map[string]string{
	"README.md": "text",
	"clusters/apps.yaml": `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps, namespace: flux-system}
spec: {path: apps, sourceRef: {kind: OCIRepository, name: manifests}}
`,
	"apps/kustomization.yaml": "resources: [web.yaml, job.yaml, sources.yaml]\nconfigMapGenerator: [{name: a, envs: [vars.env], files: [text.yaml]}]\n",
	"apps/vars.env":           "A=1",
	"apps/text.yaml":          "# remark\napiVersion: batch/v1\nkind: Job\nmetadata: {name: text}\n",
	"apps/web.yaml": `# remark
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: web}
spec:
  targetNamespace: shop
  chart: {spec: {chart: app, version: 1.0.0}}
  values: {tag: v1, host: "${HOST}", env: [{name: FIRST}]}
`,
	"apps/job.yaml": "apiVersion: batch/v1\nkind: Job\nmetadata: {name: job, labels: {tier: back}}\nspec: {parallelism: 1, suspend: false}\n",
	"apps/sources.yaml": `{apiVersion: source.toolkit.fluxcd.io/v1, kind: OCIRepository, metadata: {name: chart}, spec: {ref: {tag: c1}}}
---
{apiVersion: source.toolkit.fluxcd.io/v1, kind: OCIRepository, metadata: {name: manifests}, spec: {ref: {tag: m1}}}
`,
	"charts/app/Chart.yaml": "name: app\nversion: 1.0.0\n",
}

func treeOf(extra map[string]string) fstest.MapFS {
	tree := fstest.MapFS{}
	for _, files := range []map[string]string{repository, extra} {
		for name, text := range files {
			tree[name] = &fstest.MapFile{Data: []byte(text)}
		}
	}
	return tree
}

func TestHarmless(t *testing.T) {
	t.Parallel()
	const web, job, sources = "apps/web.yaml", "apps/job.yaml", "apps/sources.yaml"
	replacement := map[string]string{"other/kustomization.yaml": "replacements: [{source: {kind: HelmRelease, fieldPath: spec.values.tag}}]"}
	copying := map[string]string{
		"other/kustomization.yaml": "patches: [{path: copy.json}]", "other/copy.json": `[{"op": "copy", "from": "/spec/values/tag", "path": "/spec/releaseName"}]`,
	}
	for _, test := range []struct {
		name, file, old, new string
		// both is in base and in head.
		both     map[string]string
		harmless bool
	}{
		{name: "a value", file: web, old: "tag: v1", new: "tag: v2", harmless: true},
		{name: "a chart's version", file: web, old: "1.0.0", new: "2.0.0", harmless: true},
		{name: "a comment", file: web, old: "remark", new: "note", harmless: true},
		{name: "the tag of a chart", file: sources, old: "c1", new: "c2", harmless: true},
		{name: "the spec of another kind", file: job, old: "parallelism: 1", new: "parallelism: 2", harmless: true},
		{name: "a local chart's version", file: "charts/app/Chart.yaml", old: "1.0.0", new: "2.0.0", harmless: true},
		{name: "a file that nothing names", file: "README.md", old: "text", new: "more", harmless: true},
		{name: "such a file added", file: "apps/notes.txt", new: "text", harmless: true},

		{name: "the namespace", file: web, old: "shop", new: "store"},
		{name: "the chart", file: web, old: "chart: app", new: "chart: other"},
		{name: "a value with a variable", file: web, old: "${HOST}", new: "${HOST"},
		{name: "a merge key of a list", file: web, old: "FIRST", new: "SECOND"},
		{name: "a new value", file: web, old: "tag: v1", new: "tag: v1, size: 1"},
		{name: "broken YAML", file: web, old: "tag: v1", new: "tag: [v1"},
		{name: "a value that JSON lacks", file: web, old: "tag: v1", new: "tag: .inf"},
		{name: "a value that a replacement reads", file: web, old: "tag: v1", new: "tag: v2", both: replacement},
		{name: "a value that a patch copies", file: web, old: "tag: v1", new: "tag: v2", both: copying},
		{name: "the tag of manifests", file: sources, old: "m1", new: "m2"},
		{name: "a label", file: job, old: "back", new: "front"},
		{name: "a field that could patch Flux's objects", file: job, old: "suspend: false", new: "suspend: true"},
		{name: "a local chart's name", file: "charts/app/Chart.yaml", old: "name: app", new: "name: other"},
		{name: "a generator's input", file: "apps/vars.env", old: "1", new: "2"},
		{name: "a comment that a generator embeds", file: "apps/text.yaml", old: "remark", new: "note"},
		{name: "a kustomization", file: "apps/kustomization.yaml", old: "name: a", new: "name: b"},
		{name: "a new manifest", file: "apps/new.yaml", new: "{}"},
		{name: "a new folder", file: "new/notes.txt", new: "text"},
		{name: "a new file under ignore rules", file: "apps/notes.txt", new: "text", both: map[string]string{".sourceignore": "*.yaml"}},
	} {
		base, head := treeOf(test.both), treeOf(test.both)
		edited := strings.Replace(repository[test.file], test.old, test.new, 1)
		if edited == repository[test.file] {
			t.Fatalf("%s edits nothing", test.name)
		}
		head[test.file] = &fstest.MapFile{Data: []byte(edited)}
		for direction, trees := range map[string][2]fs.FS{"made": {base, head}, "reverted": {head, base}} {
			change := shortcut.New(deploy.NewEvaluator(false), release.Trees{Base: trees[0], Head: trees[1]})
			if change.Harmless() != test.harmless || change.Matters(test.file) == test.harmless {
				t.Errorf("%s, %s: Harmless is %t and Matters is %t", test.name, direction, change.Harmless(), change.Matters(test.file))
			}
		}
	}
}

func TestOnlyATreeWithoutFluxOnBothSidesIsHarmless(t *testing.T) {
	t.Parallel()
	plain := func(text string) fs.FS { return fstest.MapFS{"kustomization.yaml": {Data: []byte(text)}} }
	if !shortcut.New(deploy.NewEvaluator(false), release.Trees{Base: plain("namespace: a"), Head: plain("namespace: b")}).Harmless() {
		t.Error("a change without Flux is built")
	}
	if shortcut.New(deploy.NewEvaluator(false), release.Trees{Base: treeOf(nil), Head: plain("namespace: b")}).Harmless() {
		t.Error("deleting all of Flux is harmless")
	}
}

func TestOnlyAnUpgradeThatCanBeJudgedNeedsABuild(t *testing.T) {
	t.Parallel()
	const web = "apps/web.yaml"
	for _, test := range []struct {
		name, source, values string
		pulls, harmless      bool
	}{
		{name: "an image of a remote chart", source: "HelmRepository", values: "tag: v1", harmless: true},
		{name: "the same, when charts are pulled", source: "HelmRepository", values: "tag: v1", pulls: true},
		{name: "a name of a remote chart", source: "HelmRepository", values: "fullnameOverride: v1"},
		{name: "an image of a local chart", source: "GitRepository", values: "tag: v1"},
	} {
		text := strings.NewReplacer("chart: app", "chart: charts/app, sourceRef: {kind: "+test.source+", name: a}", "tag: v1", test.values).Replace(repository[web])
		change := shortcut.New(deploy.NewEvaluator(false), release.Trees{
			Base: treeOf(map[string]string{web: text}), Head: treeOf(map[string]string{web: strings.Replace(text, ": v1", ": v2", 1)}),
			WantUpdates: true, PullsCharts: test.pulls,
		})
		if change.Harmless() != test.harmless || change.SkippedUpdates() != 1 {
			t.Errorf("%s: Harmless is %t, with %d upgrades", test.name, change.Harmless(), change.SkippedUpdates())
		}
	}
}
