package pulumi_test

import (
	"encoding/binary"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"unicode/utf16"

	"github.com/helmguard/helmguard/internal/app/edit"
	"github.com/helmguard/helmguard/parsers/pulumi"
	"github.com/helmguard/helmguard/release"
)

// program has one release, whose key is on line 4 and whose first given property is on line 8.
func program(properties ...string) string {
	return "name: shop\nruntime: yaml\nresources:\n  web:\n    type: kubernetes:helm.sh/v3:Release\n    properties:\n      chart: store\n      " +
		strings.Join(properties, "\n      ") + "\n"
}

func options(text string) string { return "    options: {" + text + "}\n" }

func resource(key, kind, rest string) string {
	return "  " + key + ": {type: '" + kind + "', " + rest + "}\n"
}

func k8s(properties string) string {
	return options("provider: '${k8s}'") + resource("k8s", "pulumi:providers:kubernetes", "properties: {"+properties+"}")
}

// change is a program, and the edit that makes head of it: old and new text in turn.
type change struct {
	name, program string
	edit          []string
	want          string
	// files are further paths and contents, to which the edit applies too.
	files []string
}

func (c change) trees() (base, head fstest.MapFS) {
	files := append([]string{"Pulumi.yaml", c.program}, c.files...)
	base = tree(files...)
	for i := range files {
		files[i] = strings.NewReplacer(c.edit...).Replace(files[i])
	}
	return base, tree(files...)
}

var (
	plain    = program("name: site", "namespace: old")
	fromKey  = program("name: site", "namespace: ${ns}")
	ambient  = program("name: site")
	underNS  = plain + resource("apps", "kubernetes:core/v1:Namespace", "properties: {metadata: {name: old}}")
	drawnNS  = program("name: site", "namespace: ${apps.metadata.name}") + resource("apps", "kubernetes:core/v1:Namespace", "")
	oldToNew = []string{"old", "new"}
	newKey   = []string{"  web:", "  front:"}
)

func prod(config string) []string { return []string{"Pulumi.prod.yaml", "config:\n  " + config + "\n"} }

var programChanges = []change{
	{"comment", plain, []string{"resources:", "# releases\nresources:"}, "", nil},
	{"namespace", plain, oldToNew, "namespace-changed error reinstalled Pulumi.yaml:9", nil},
	{"name", plain, []string{"site", "shop"}, "release-name-changed error reinstalled Pulumi.yaml:8", nil},
	{"name removed", plain, []string{"      name: site\n", ""}, "", nil},
	{"name added", program("namespace: old"), []string{"old\n", "old\n      name: web\n"}, "release-name-changed error reinstalled Pulumi.yaml:9", nil},
	{"generated name pinned", program("namespace: old"), []string{"old\n", "old\n      name: web-0a1b2c3d\n"}, "", nil},
	{"invalid name", plain, []string{"site", "My_Site"}, "invalid-name error fails Pulumi.yaml:8", nil},
	{"namespace removed", plain, []string{"      namespace: old\n", ""}, "unresolved-identity warning unknown Pulumi.yaml:8", nil},
	{"policy", plain + options("replaceOnChanges: [namespace]"), oldToNew, "namespace-changed note reinstalled Pulumi.yaml:9", nil},
	{"ignored", plain + options("ignoreChanges: [namespace]"), oldToNew, "", nil},
	{"retained", plain + options("retainOnDelete: true, replaceOnChanges: ['*']"), oldToNew, "namespace-changed error orphaned Pulumi.yaml:9", nil},
	{"retained too late", plain, []string{"old\n", "new\n" + options("retainOnDelete: true")}, "namespace-changed error reinstalled Pulumi.yaml:9", nil},
	{"protected", plain + options("protect: true"), oldToNew, "namespace-changed error fails Pulumi.yaml:9", nil},
	{"old provider", plain + options("version: 3.30.2"), oldToNew, "namespace-changed error orphaned Pulumi.yaml:9", nil},
	{"old provider, with a policy", plain + options("version: 4.0.0, replaceOnChanges: [namespace]"), oldToNew, "namespace-changed note reinstalled Pulumi.yaml:9", nil},
	{"replace for values", program("name: site", "values: {a: {b: one}}") + options("replaceOnChanges: [values.a]"), []string{"one", "two"}, "release-replaced error fails Pulumi.yaml:4", nil},
	{"other values", program("name: site", "values: {a: 1, b: one}") + options("replaceOnChanges: [values.a]"), []string{"one", "two"}, "", nil},
	{"only read", plain + "    get: {id: old/site}\n", oldToNew, "", nil},
	{"import from elsewhere", plain, []string{"old\n", "old\n" + resource("db", "kubernetes:helm.sh/v3:Release", "properties: {name: db, namespace: a}, options: {import: b/db}")},
		"import-mismatch error fails Pulumi.yaml:10", nil},
	{"collision", plain, []string{"old\n", "old\n" + resource("db", "kubernetes:helm.sh/v3:Release", "properties: {name: site, namespace: old}")},
		"release-collision error fails Pulumi.yaml:10", nil},

	{"key", plain, newKey, "owner-changed error fails Pulumi.yaml:4", nil},
	{"key of a generated name", program("namespace: old"), newKey, "owner-changed error reinstalled Pulumi.yaml:4", nil},
	{"alias as a URN", plain + options("aliases: ['"+releaseURN+"web']"), newKey, "", prod("a: b")},
	{"alias for another stack", plain + options("aliases: ['"+releaseURN+"web']"), newKey, "owner-changed error fails Pulumi.yaml:4", []string{"Pulumi.test.yaml", ""}},
	{"alias as an object", plain + options("aliases: [{name: web}]"), newKey, "", nil},
	{"parent", underNS, []string{"old\n", "old\n" + options("parent: '${apps}'")}, "owner-changed error fails Pulumi.yaml:4", nil},
	{"parent with an alias", underNS, []string{"old\n", "old\n" + options("parent: '${apps}', aliases: [{noParent: true}]")}, "", nil},
	{"to a Chart", plain, []string{"v3:Release", "v4:Chart"}, "owner-changed error fails Pulumi.yaml:4", nil},

	{"default", fromKey + "config:\n  ns: {type: string, default: old}\n", oldToNew, "namespace-changed error reinstalled Pulumi.yaml:11", nil},
	{"default that the stack overrides", fromKey + "config:\n  ns: old\n", oldToNew, "", prod("shop:ns: fixed")},
	{"override deleted", fromKey + "config:\n  ns: fallback\n", []string{"  shop:ns: old\n", ""}, "namespace-changed error reinstalled Pulumi.prod.yaml:2", prod("shop:ns: old\n  shop:a: b")},
	{"one of two stacks", fromKey, oldToNew, "namespace-changed error reinstalled Pulumi.prod.yaml:2", append(prod("ns: old"), "Pulumi.test.yaml", "config: {ns: test}")},
	{"structured", program("namespace: ${app.places[1]}"), oldToNew, "namespace-changed error reinstalled Pulumi.prod.yaml:5", prod("shop:app:\n    places:\n    - a\n    - old")},
	{"stack name", program("namespace: prod"), []string{": prod", ": ${pulumi.stack}"}, "", prod("a: b")},
	{"functions", plain + "variables:\n  ns: {fn::select: [1, {fn::split: ['/', {fn::fromBase64: {fn::toBase64: '${pulumi.project}/${rest}'}}]}]}\n  rest: {fn::join: ['', [o, ld]]}\n",
		[]string{"namespace: old", "namespace: ${ns}"}, "", nil},
	{"file", program("namespace: {fn::readFile: '${pulumi.cwd}/ns.txt'}"), oldToNew, "namespace-changed error reinstalled ns.txt:1", []string{"ns.txt", "old"}},
	{"file outside", program("namespace: {fn::readFile: ../old.txt}"), oldToNew, "unresolved-identity warning unknown Pulumi.yaml:8", nil},
	{"ciphertext", fromKey, oldToNew, "unresolved-identity warning unknown Pulumi.prod.yaml:3", prod("shop:ns:\n    secure: v1:old")},
	{"environment", fromKey + "config: {ns: {type: string}}\n", oldToNew, "unresolved-identity warning unknown Pulumi.prod.yaml:2", []string{"Pulumi.prod.yaml", "environment:\n- old\n"}},
	{"default under an environment", fromKey + "config: {ns: old}\n", oldToNew, "namespace-changed warning reinstalled Pulumi.yaml:10", []string{"Pulumi.prod.yaml", "environment: [a]"}},
	{"invoke", fromKey + "variables:\n  ns: {fn::invoke: {function: 'a:b:c', arguments: {x: old}, return: y}}\n", oldToNew, "unresolved-identity warning unknown Pulumi.yaml:11", nil},
	{"text around an output", program("namespace: ${id.hex}-old") + resource("id", "random:RandomId", ""), oldToNew, "namespace-changed error reinstalled Pulumi.yaml:8", nil},
	{"output of an aliased resource", program("namespace: ${id.hex}") + resource("id", "random:RandomId", "options: {aliases: [{name: 'id'}]}"),
		[]string{"${id", "${suffix", "  id:", "  suffix:"}, "", nil},
	{"program file and stack folder", "name: shop\nruntime: {name: yaml}\nmain: src\nstackConfigDir: stacks\n", oldToNew, "namespace-changed error reinstalled stacks/Pulumi.prod.yml:1",
		[]string{"src/Main.yaml", fromKey, "stacks/Pulumi.prod.yml", "config: {ns: old}"}},
	{"compiled", strings.Replace(plain, "runtime: yaml", "runtime: {name: yaml, options: {compiler: cue export}}", 1), oldToNew, "", nil},

	{"Namespace renamed under a literal", underNS, []string{"{name: old}", "{name: new}"}, "namespace-deleted error missing Pulumi.yaml:10", nil},
	{"Namespace followed", strings.Replace(underNS, "namespace: old", "namespace: ${apps.metadata.name}", 1), oldToNew, "namespace-changed error reinstalled Pulumi.yaml:10", nil},
	{"Namespace's key", underNS, []string{"apps", "all"}, "namespace-deleted error fails Pulumi.yaml:10", nil},
	{"generated Namespace's key", drawnNS, []string{"apps", "all"}, "namespace-changed error reinstalled Pulumi.yaml:10", nil},

	{"provider's namespace", ambient + k8s("namespace: old"), oldToNew, "namespace-changed error reinstalled Pulumi.yaml:10", nil},
	{"provider's namespace, unused", plain + k8s("namespace: one"), []string{"one", "two"}, "", nil},
	{"declared default provider", ambient + resource("k8s", "pulumi:providers:kubernetes", "defaultProvider: true, properties: {context: old}"), oldToNew,
		"cluster-changed error orphaned Pulumi.yaml:9", nil},
	{"context and values", program("name: site", "values: {a: old}") + k8s("context: old"), oldToNew, "cluster-changed error fails Pulumi.yaml:11", nil},
	{"other provider", ambient + k8s("context: a") + resource("two", "pulumi:providers:kubernetes", "properties: {context: b}"), []string{"${k8s}", "${two}"},
		"cluster-changed error orphaned Pulumi.yaml:9", nil},
	{"stack's context", plain, []string{"blue", "green"}, "cluster-changed error orphaned Pulumi.prod.yaml:2", prod("kubernetes:context: blue")},
	{"stack's context, unused", plain + k8s("context: a"), []string{"blue", "green"}, "", prod("kubernetes:context: blue")},
	{"stack's namespace", ambient, oldToNew, "namespace-changed error reinstalled Pulumi.prod.yaml:2", prod("kubernetes:namespace: old")},
	{"kubeconfig's server", plain + k8s("kubeconfig: ./kube.yaml"), []string{"blue", "green"}, "cluster-changed error reinstalled Pulumi.yaml:11", []string{"kube.yaml", kubeconfig("blue", "")}},
	{"kubeconfig's token", plain + k8s("kubeconfig: ./kube.yaml"), []string{token, "next"}, "", []string{"kube.yaml", kubeconfig("blue", "")}},
	{"kubeconfig of another cluster resource", plain + k8s("kubeconfig: '${a.kubeconfig}'") + resource("a", "eks:Cluster", "") + resource("b", "eks:Cluster", ""),
		[]string{"${a.", "${b."}, "unresolved-identity warning unknown Pulumi.yaml:11", nil},
	{"credentials in a kubeconfig template", plain + k8s(fmt.Sprintf("kubeconfig: %q", kubeconfig("${a.endpoint}", ""))) + resource("a", "eks:Cluster", ""), []string{token, "next"}, "", nil},
	{"driver", plain + k8s("helmReleaseSettings: {driver: secret}"), []string{"secret", "configmap"}, "storage-driver-changed error orphaned Pulumi.yaml:11", nil},

	{"stack file deleted", plain, []string{"Pulumi.test.yaml", "notes.txt"}, "release-removed note orphaned Pulumi.yaml:4", append(prod("a: b"), "Pulumi.test.yaml", "")},
	{"first stack file", fromKey + "config: {ns: old}\n", []string{"notes.txt", "Pulumi.prod.yaml"}, "namespace-changed warning reinstalled Pulumi.prod.yaml:1", []string{"notes.txt", "config: {ns: new}"}},
	{"project moved", plain, []string{"Pulumi.yaml", "infra/Pulumi.yaml"}, "", nil},
	{"project without a name", plain, []string{"name: shop\n", ""}, "render-failed error fails Pulumi.yaml", nil},
	{"syntax", plain, []string{"old", "'old"}, "render-failed error fails Pulumi.yaml:9", nil},
	{"unknown reference", plain, []string{"old", "${nowhere}"}, "render-failed error fails Pulumi.yaml:9", nil},
	{"already broken", program("namespace: ${old}"), oldToNew, "", nil},
}

func TestPrograms(t *testing.T) {
	for _, c := range programChanges {
		t.Run(c.name, func(t *testing.T) {
			base, head := c.trees()
			if got := verdicts(compare(t, base, head), true); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
			if self, _ := new(pulumi.Parser).Compare(release.Trees{Base: head, Head: head, Full: true}); verdicts(self, true) != "" {
				t.Errorf("head against itself gives %q", verdicts(self, true))
			}
		})
	}
}

func TestABrokenBaseUsesItsAncestor(t *testing.T) {
	trees := release.Trees{
		Base: tree("Pulumi.yaml", plain+"["), Head: tree("Pulumi.yaml", program("name: site", "namespace: new")),
		Ancestors: func(yield func(fs.FS) bool) { yield(tree("Pulumi.yaml", plain)) },
	}
	if comparison, _ := new(pulumi.Parser).Compare(trees); verdicts(comparison, false) != moveVerdict {
		t.Errorf("got %q, want the move since the ancestor", verdicts(comparison, false))
	}
}

func TestPreviewOfAProgram(t *testing.T) {
	base, head := change{program: program("name: web", "namespace: old") + k8s("context: blue"), edit: []string{"blue", "green"}}.trees()
	switched := step("update", provider("k8s", "context", "blue"), provider("k8s", "context", "green"), "context")
	for _, steps := range [][]object{{switched, hidden}, {switched, same(explicit)}} {
		if got := verdicts(compare(t, base, head, document(steps...)), false); got != "cluster-changed error orphaned" {
			t.Errorf("got %q, want the one stranded release", got)
		}
	}
	base, head = change{program: plain, edit: oldToNew}.trees()
	if got := verdicts(compare(t, base, head, document(same(moved))), false); got != "" {
		t.Errorf("got %q, though the preview says that the stack is there already", got)
	}
}

func TestLimits(t *testing.T) {
	repeat := func(n int, format string) (text string) {
		for i := range n {
			text += fmt.Sprintf(format, i+1, i)
		}
		return text
	}
	using := func(name string) string { return program("name: site", "namespace: old", "values: {a: '${"+name+"}'}") }
	for want, text := range map[string]string{
		"depends on itself":     using("a") + "variables: {a: '${b}', b: '${a}'}\n",
		"the parent of web":     plain + options("parent: '${web}'"),
		"chained deeper":        using("v300") + "variables:\n  v0: x\n" + repeat(300, "  v%d: ${v%d}\n"),
		"16 MiB":                using("v60") + "variables:\n  v0: x\n" + repeat(60, "  v%d: ${v%d}${v%[2]d}\n"),
		"for one value":         using("v60") + "variables:\n  v0: x\n" + repeat(60, "  v%d: ['${v%d}', '${v%[2]d}']\n"),
		"limit of 2000000":      plain + "a0: &a0 x\n" + repeat(60, "a%d: &a%[1]d [*a%d, *a%[2]d]\n"),
		"200 levels":            plain + "a: " + strings.Repeat("[", 300) + strings.Repeat("]", 300),
		"inside its own anchor": plain + "a: &a [*a]\n",
		"8 MiB":                 plain + strings.Repeat("#", 8<<20),
		"written twice":         plain + "      namespace: new\n",
	} {
		t.Run(want, func(t *testing.T) {
			comparison := compare(t, tree("Pulumi.yaml", plain), tree("Pulumi.yaml", text))
			if len(comparison.Failures) != 1 || !strings.Contains(comparison.Failures[0].Message, want) || comparison.Changes != nil {
				t.Errorf("got %+v, want only a failure", comparison)
			}
		})
	}
}

func TestAliasFix(t *testing.T) {
	const urn = releaseURN + "web"
	inJSON := "{\n  \"name\": \"shop\",\n  \"runtime\": \"yaml\",\n  \"resources\": {\n  web: {\n      \"type\": \"kubernetes:helm.sh/v3:Release\"\n    }\n  }\n}\n"
	for _, c := range []change{
		{"no options", plain + "\n# next\noutputs: {}\n", newKey, "old\n    options:\n      aliases:\n        - " + urn + "\n\n# next", prod("a: b")},
		{"no stack file", plain, newKey, "      aliases:\n        - name: web\n", nil},
		{"two stacks", plain, newKey, "- " + urn + "\n        - urn:pulumi:test::", append(prod("a: b"), "Pulumi.test.yaml", "")},
		{"block options", plain + "    options:\n      protect: false\n", newKey, "    options:\n      aliases:\n        - name: web\n      protect", nil},
		{"block aliases", plain + "    options:\n      aliases:\n      - name: first\n", newKey, "      - name: web\n      - name: first", nil},
		{"flow options", plain + "    options: { protect: false } # é\n", newKey, `{ "aliases": [{"name": "web"}], protect: false } # é`, nil},
		{"flow aliases", plain + options("aliases: []"), newKey, `aliases: ["` + urn + `"]`, prod("a: b")},
		{"JSON", inJSON, newKey, "      \"options\": {\"aliases\": [{\"name\": \"web\"}]},\n      \"type\"", nil},
		{"parent", underNS, []string{"old\n", "old\n" + options("parent: '${apps}'")}, `"noParent": true`, nil},
		{"Namespace", underNS, []string{"apps", "all"}, `all: {"options": {"aliases": [{"name": "apps"}]}, type`, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			base, head := c.trees()
			var set edit.Set
			for _, finding := range findings(compare(t, base, head)) {
				for _, fix := range finding.Fixes {
					set.Add(fix.Edits...)
				}
			}
			files, err := set.Files(head)
			if err != nil || len(files) != 1 {
				t.Fatalf("got %d edited files and %v", len(files), err)
			}
			if !strings.Contains(string(files[0].New), c.want) {
				t.Errorf("got %s, want %q in it", files[0].New, c.want)
			}
			head["Pulumi.yaml"].Data = files[0].New
			if got := verdicts(compare(t, base, head), true); got != "" {
				t.Errorf("the fix leaves %q", got)
			}
		})
	}
}

func TestList(t *testing.T) {
	text := strings.Replace(program("name: site", "namespace: ${pulumi.stack}", "valueYamlFiles: [{fn::fileAsset: v.yaml}]",
		"values: {size: 1, on: true, text: '1', late: '${id.hex}', key: {fn::secret: hush}}"), "store", "../charts/store", 1)
	inventory := new(pulumi.Parser).List(tree(
		"a/Pulumi.yaml", text+resource("id", "random:RandomId", ""), "a/Pulumi.prod.yaml", "", "a/Pulumi.prod.deploy.yaml", "", "a/v.yaml", "a: b", "charts/store/Chart.yaml", "",
		"b/Pulumi.yaml", "name: b\nruntime: python", "b/app/x.py", "from pulumi_kubernetes.helm.v3 import Release\nRelease('a')",
		"c/Pulumi.yaml", "name: c\nruntime: go", "c/main.go", "package main // pulumi",
	))
	if len(inventory.Releases) != 1 || len(inventory.Gaps) != 1 || inventory.Gaps[0].Path != "b/Pulumi.yaml" {
		t.Fatalf("got %+v, want one release and the Python program as a gap", inventory)
	}
	r := inventory.Releases[0]
	got := fmt.Sprintf("%s %s %s %s %s %s %s", r.Identity, r.Chart, r.Install.ChartPath, r.Install.Values[0].YAML, r.Install.Values[1].YAML, r.Install.Unknown, inventory.Secrets)
	if want := `prod/site store charts/store a: b {"key":"hush","on":true,"size":1,"text":"1"} [values.late] [hush]`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestChartName(t *testing.T) {
	for _, reference := range []string{"store", "repo/store", "./charts/store/", "oci://example.com/store:1.2.3", "https://example.com/store-1.2.3.tgz?a=b"} {
		text := strings.Replace(plain, "store", reference, 1)
		if got := new(pulumi.Parser).List(tree("Pulumi.yaml", text)).Releases[0].Chart; got != release.Known("store") {
			t.Errorf("the chart of %s is %s, want store", reference, got)
		}
	}
}

// A fix in shared text would give the alias to every resource that shares it.
func TestAliasFixLeavesSharedTextAlone(t *testing.T) {
	const variables = "variables:\n  options: &options {protect: false}\n  aliases: &aliases []\n  body: &body {type: 'kubernetes:helm.sh/v3:Release'}\n"
	for name, text := range map[string]string{
		"anchored resource":         strings.Replace(plain, "web:", "web: &web", 1),
		"anchored options":          plain + "    options: &own {protect: false}\n",
		"anchored aliases":          plain + options("aliases: &own []"),
		"aliased resource":          variables + "name: shop\nruntime: yaml\nresources:\n  web: *body\n",
		"aliased options":           variables + plain + "    options: *options\n",
		"merged options":            "variables:\n  common: &common {options: {protect: false}}\n" + plain + "    <<: *common\n",
		"merged aliases":            "variables:\n  common: &common {aliases: []}\n" + plain + options("<<: *common"),
		"options that others merge": plain + "    <<: &common {options: {protect: false}}\n",
		"aliased aliases":           variables + plain + options("aliases: *aliases"),
	} {
		t.Run(name, func(t *testing.T) {
			base, head := change{program: text, edit: newKey}.trees()
			if found := findings(compare(t, base, head)); len(found) != 1 || found[0].Rule != "owner-changed" || found[0].Fixes != nil {
				t.Errorf("got %+v, want a change of owner without a fix", found)
			}
		})
	}
}

func TestAPathInAUTF16FileIsFollowed(t *testing.T) {
	text, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\uFEFF"+program("namespace: {fn::readFile: ../data/ns.txt}")+"a: b: c\n")))
	at := func(namespace string) fs.FS { return tree("infra/Pulumi.yaml", string(text), "data/ns.txt", namespace) }
	if got, _ := new(pulumi.Parser).Compare(release.Trees{Base: at("old"), Head: at("new")}); len(got.Unread) != 1 {
		t.Errorf("got %+v, want the edit to the broken program's data as unread", got)
	}
}

// The Parser forgets files as it goes, also while others are being read.
func TestConcurrentUse(t *testing.T) {
	var parser pulumi.Parser
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for i := range 100 {
				base, head := change{program: plain, edit: []string{"old", fmt.Sprint("new", i)}}.trees()
				if comparison, _ := parser.Compare(release.Trees{Base: base, Head: head}); verdicts(comparison, false) != moveVerdict {
					t.Errorf("got %q, want the move", verdicts(comparison, false))
				}
			}
		})
	}
	group.Wait()
}

func FuzzProgram(f *testing.F) {
	for _, c := range programChanges {
		f.Add(c.program)
	}
	base := tree("Pulumi.yaml", underNS)
	f.Fuzz(func(t *testing.T, text string) {
		head := tree("Pulumi.yaml", text)
		compare(t, base, head)
		if self, _ := new(pulumi.Parser).Compare(release.Trees{Base: head, Head: head, Full: true}); verdicts(self, true) != "" {
			t.Errorf("a program against itself gives %q", verdicts(self, true))
		}
	})
}
