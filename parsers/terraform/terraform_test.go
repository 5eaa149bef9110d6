package terraform_test

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/testkit/casefile"
	"github.com/helmguard/helmguard/internal/testkit/tfsample"
	"github.com/helmguard/helmguard/parsers/terraform"
	"github.com/helmguard/helmguard/release"
)

func releaseIn(namespace string, more ...string) string {
	return fmt.Sprintf("resource \"helm_release\" \"web\" {\n  name = \"web\"\n  namespace = %s\n%s\n}\n", namespace, strings.Join(more, "\n"))
}

func doubling(first, next string) string {
	text := "locals {\n  v0 = " + first + "\n"
	for i := 1; i <= 60; i++ {
		text += fmt.Sprintf("  v%d = %s\n", i, strings.ReplaceAll(next, "PREV", fmt.Sprintf("local.v%d", i-1)))
	}
	return text + "}\n"
}

func TestLimits(t *testing.T) {
	aliases := "a0: &a0 [x, x]\n"
	for i := 1; i < 40; i++ {
		aliases += fmt.Sprintf("a%d: &a%d [*a%d, *a%d]\n", i, i, i-1, i-1)
	}
	for name, test := range map[string]struct{ text, want string }{
		"file size":       {releaseIn(`"a"`) + "#" + strings.Repeat("x", 4<<20), "limit of 4 MiB"},
		"tokens":          {releaseIn("[" + strings.Repeat("1,", 1_100_000) + "]"), "punctuation"},
		"brackets":        {releaseIn(strings.Repeat(`[")",`, 5000)), "1000 levels"},
		"negations":       {releaseIn(strings.Repeat("!", 5000) + "true"), "1000 levels"},
		"directives":      {releaseIn(`"` + strings.Repeat("%{if true}", 5000) + `"`), "1000 levels"},
		"operator chain":  {releaseIn(strings.Repeat("1+", 6000) + "1"), "limit of 5000"},
		"doubled string":  {doubling(`"ab"`, `"${PREV}${PREV}"`) + releaseIn("local.v60"), "steps"},
		"doubled list":    {doubling(`["a"]`, `[PREV, PREV]`) + releaseIn("jsonencode(local.v60)"), "steps"},
		"nested for":      {"locals { n = range(1000) }\n" + releaseIn("length([for a in local.n : [for b in local.n : [for c in local.n : c]]])"), "steps"},
		"product":         {releaseIn("length(setproduct(range(1000), range(1000), range(1000)))"), "steps"},
		"format width":    {releaseIn(`format("%999999999d", 1)`), "steps"},
		"indent":          {releaseIn(`indent(999999999, "a\nb")`), "steps"},
		"huge number":     {releaseIn(`"a${1e99999999}"`), "2^4096"},
		"YAML aliases":    {releaseIn("yamldecode(" + strconv.Quote(aliases) + ").a0[0]"), "limit of 1000000"},
		"JSON nesting":    {releaseIn(`jsondecode("` + strings.Repeat("[", 200) + strings.Repeat("]", 200) + `")`), "100 levels"},
		"count of itself": {releaseIn(`"a"`, "count = length(helm_release.web)"), "cycle"},
		"UTF-16":          {"\xff\xfe#\x00", "UTF-16"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got := changesOf(t, map[string]string{"main.tf": releaseIn(`"a"`)}, map[string]string{"main.tf": test.text})
			if len(got.Changes) > 0 || len(got.Failures) != 1 {
				t.Fatalf("want one failure and no change, got %+v", got)
			}
			if failure := got.Failures[0]; failure.Location.Path != "main.tf" || !strings.Contains(failure.Message, test.want) {
				t.Errorf("got %s: %s, want main.tf and %q", failure.Location, failure.Message, test.want)
			}
		})
	}
}

func TestCauseInMergedYAML(t *testing.T) {
	const anchors = "a: &a {namespace: one}\nb: &b {namespace: two}\n"
	for name, test := range map[string]struct {
		web, edited string
		line        int
	}{
		"an alias":                    {"web: *b", "two", 2},
		"an own key after the merge":  {"web: {<<: *a, namespace: own}", "own", 3},
		"an own key before the merge": {"web: {namespace: own, <<: *a}", "one", 1},
		"the last of several merges":  {"web: {<<: [*a, *b]}", "two", 2},
	} {
		t.Run(name, func(t *testing.T) {
			at := func(text string) map[string]string {
				return map[string]string{"main.tf": releaseIn(`yamldecode(file("apps.yaml")).web.namespace`), "apps.yaml": text}
			}
			text := anchors + test.web + "\n"
			got := changesOf(t, at(text), at(strings.Replace(text, test.edited, "store", 1))).Changes
			if len(got) != 1 || got[0].Move == nil {
				t.Fatalf("want one move, got %+v", got)
			}
			if cause := got[0].Move.Cause; cause.Path != "apps.yaml" || cause.Line != test.line || cause.Column == 0 {
				t.Errorf("got %+v, want a column on line %d", cause, test.line)
			}
		})
	}
}

func TestJSONAsTerraformReadsIt(t *testing.T) {
	const object = `{"resource": {"helm_release": {"web": {"name": "web", "namespace": "a"}}}}`
	base := map[string]string{"main.tf": releaseIn(`"a"`)}
	if got := changesOf(t, base, map[string]string{"main.tf.json": "[{}, " + object + "]"}); len(got.Changes)+len(got.Failures) > 0 {
		t.Errorf("an array of objects gives %+v", got)
	}
	got := changesOf(t, base, map[string]string{"main.tf.json": "\uFEFF" + object})
	if len(got.Failures) != 1 || !strings.Contains(got.Failures[0].Message, "byte order mark") {
		t.Errorf("a byte order mark gives %+v", got)
	}
}

func TestDoubledUnknownStaysSmall(t *testing.T) {
	files := map[string]string{"main.tf": doubling("terraform.workspace", "coalesce(lower(PREV), upper(PREV))") + releaseIn("local.v60")}
	if got := changesOf(t, files, files); len(got.Changes)+len(got.Gaps) > 0 || got.Counts.Head != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestNothingOutsideTheTreeIsRead(t *testing.T) {
	outside := t.TempDir()
	repository := filepath.Join(outside, "repository")
	files := map[string]string{
		"secret": "leaked", "module/main.tf": releaseIn(`"leaked"`), "linked.tf": strings.Replace(releaseIn(`"leaked"`), "web", "linked", 1),
		"repository/.terraform/modules/modules.json": `{"Modules": [{"Key": "r", "Source": "a/b/c", "Dir": "../module"}]}`,
		"repository/main.tf": `module "up" { source = "../module" }` + "\n" + `module "r" { source = "a/b/c" }` + "\n" + releaseIn(fmt.Sprintf(
			`"${file("../secret")}${file("link")}${file(%q)}${templatefile("../secret", {})}${join("", fileset("..", "*"))}"`, filepath.Join(outside, "secret"))),
	}
	if err := os.CopyFS(outside, treeOf(files)); err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(os.Symlink("../secret", filepath.Join(repository, "link")), os.Symlink("../linked.tf", filepath.Join(repository, "linked.tf"))); err != nil {
		t.Skip("no symlinks here:", err)
	}
	// os.DirFS itself would follow the links.
	got := new(terraform.Parser).List(os.DirFS(repository), os.DirFS(repository), terraform.Options{})
	if len(got.Releases) != 1 || len(got.Releases[0].Namespace.Unknowns()) != 5 || len(got.Gaps) != 3 {
		t.Errorf("want one release with five unknowns and three gaps, got %+v", got)
	}
}

func TestBrokenBaseIsLookedPast(t *testing.T) {
	at := func(text string) fs.FS { return treeOf(map[string]string{"main.tf": text}) }
	broken := releaseIn(`"store`)
	trees := release.Trees{Base: at(broken), Head: at(releaseIn(`"store"`))}
	if got := compare(t, &terraform.Parser{}, trees); len(got.Changes) > 0 || len(got.Gaps) != 1 {
		t.Errorf("without ancestors, want only a gap, got %+v", got)
	}
	trees.Ancestors = slices.Values([]fs.FS{at(broken), at(releaseIn(`"shop"`)), at(releaseIn(`"older"`))})
	got := compare(t, &terraform.Parser{}, trees)
	if len(got.Changes) != 1 || got.Changes[0].Before.String() != "shop/web" || got.Changes[0].Move.Cause.Line != 3 {
		t.Errorf("want the move from shop on line 3, got %+v", got)
	}
}

func TestSymlinkedFileIsBlamedWhereItIs(t *testing.T) {
	at := func(namespace string) map[string]string {
		return map[string]string{"common/web.hcl": releaseIn(namespace), "a/web.tf": "-> ../common/web.hcl"}
	}
	got := changesOf(t, at(`"shop"`), at(`"store"`)).Changes
	if len(got) != 1 || got[0].Move.Cause != (release.Location{Path: "common/web.hcl", Line: 3, Column: 15, EndColumn: 22}) {
		t.Errorf("got %+v", got)
	}
}

func TestEncryptedFilesAreGaps(t *testing.T) {
	const encrypted = "\x00GITCRYPT\x00\x9f"
	at := func(secrets, fallback string) map[string]string {
		return map[string]string{
			"main.tf":    `variable "n" { default = "` + fallback + "\" }\n" + releaseIn("var.n"),
			"secrets.tf": secrets, "terraform.tfvars": encrypted,
		}
	}
	got := changesOf(t, at(strings.ReplaceAll(releaseIn(`"a"`), "web", "vault"), "a"), at(encrypted, "b"))
	if len(got.Changes) != 1 || got.Changes[0].Doubt == nil || len(got.Gaps) != 2 || len(got.Failures) > 0 {
		t.Errorf("want a doubt about the default and two gaps, got %+v", got)
	}
}

// counting counts the files that are read from a tree that knows its ids.
type counting struct {
	fstest.MapFS
	read *[]string
}

func (c counting) ID(name string) string { return source.ID(c.MapFS, name) }

func (c counting) ReadFile(name string) ([]byte, error) {
	*c.read = append(*c.read, name)
	return c.MapFS.ReadFile(name)
}

func TestOnlyNeededFilesAreRead(t *testing.T) {
	var read []string
	var parser terraform.Parser
	at := func(readme string) fs.FS {
		return counting{treeOf(map[string]string{"README.md": readme, "a/values.yaml": readme, "a/main.tf": releaseIn(`"a"`)}), &read}
	}
	for _, want := range [][]string{{"a/main.tf"}, nil} {
		read = nil
		if got := compare(t, &parser, release.Trees{Base: at("one"), Head: at("two")}); got.Counts != nil || !slices.Equal(read, want) {
			t.Errorf("read %v with counts %v, want %v and none", read, got.Counts, want)
		}
	}
}

func TestInstall(t *testing.T) {
	at := func(namespace string) map[string]string {
		return map[string]string{"values.yaml": "a: 1\n", "main.tf": `
variable "host" {}
variable "password" {
  default   = "hunter2"
  sensitive = true
}
` + releaseIn(namespace, `
chart   = "oci://registry.example.com/charts/web"
version = "1.2.0"
values  = [file("values.yaml"), "host: ${var.host}", "p: ${var.password}", yamlencode({ size = "1Gi", host = var.host, p = var.password })]
set {
  name  = "replicas"
  value = 2
}
dynamic "set" {
  for_each = { tag = "007", host = var.host }
  content {
    name  = set.key
    value = set.value
    type  = "string"
  }
}
set_list      = [{ name = "zones", value = ["a", "b"] }]
set_sensitive = [{ name = "token", value = "t0ken" }]`)}
	}
	got := changesOf(t, at(`"shop"`), at(`"store"`))
	want := &release.Install{
		Repository: "oci://registry.example.com/charts", ChartName: "web", Version: "1.2.0",
		Values: []release.Values{
			{YAML: []byte("a: 1\n")}, {YAML: []byte("host: unknown")}, {YAML: []byte(`{"size":"1Gi"}`)},
			{Set: "replicas=2"}, {SetString: "tag=007"}, {Set: "zones={a,b}"},
		},
		Unknown: []string{"var.host in values[1]", "values[2]", "values[3].host", "values[3].p", "set host", "set_sensitive token"},
	}
	if before := got.Changes[0].Before; !reflect.DeepEqual(before.Install, want) || !slices.Contains(before.Files, "values.yaml") {
		t.Errorf("got %+v from %v\nwant %+v", before.Install, before.Files, want)
	}
	if len(got.Secrets) > 0 || !slices.Contains(got.Sensitive, "hunter2") || !slices.Contains(got.Sensitive, "t0ken") {
		t.Errorf("secrets are %v, and sensitive values %v", got.Secrets, got.Sensitive)
	}
}

func TestFixKeepsIndentation(t *testing.T) {
	at := func(label string) map[string]string {
		return map[string]string{"main.tf": "resource \"helm_release\" \"" + label + "\" {\n\tcount = 2\n\tname = \"web${count.index}\"\n}\n"}
	}
	want := []release.Edit{{Path: "main.tf", Line: 5, Insert: []string{"", "moved {", "\tfrom = helm_release.a", "\tto   = helm_release.b", "}"}}}
	changes := changesOf(t, at("a"), at("b")).Changes
	if len(changes) != 2 {
		t.Fatalf("got %+v", changes)
	}
	for _, change := range changes {
		if got := change.Handover.Fixes[0].Edits; !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

// FuzzConfiguration requires that no text makes the evaluator itself panic.
func FuzzConfiguration(f *testing.F) {
	for seed := range uint64(4) {
		f.Add(tfsample.Sample{Seed: seed}.Files()[tfsample.Root+"/part0.tf"])
	}
	names, _ := filepath.Glob("../../testdata/cases/terraform/*.txtar")
	for _, name := range names {
		if c, err := casefile.Load(name); err == nil {
			var whole []byte
			for _, file := range slices.Sorted(maps.Keys(c.Head)) {
				if path.Dir(file) == "infra" && path.Ext(file) == ".tf" {
					whole = append(whole, c.Head[file]...)
				}
			}
			f.Add(string(whole))
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		plain, fuzzed := map[string]string{"main.tf": releaseIn(`"shop"`)}, map[string]string{"main.tf": text}
		changesOf(t, fuzzed, plain)
		for _, failure := range changesOf(t, plain, fuzzed).Failures {
			if strings.Contains(failure.Message, "evaluation gave up") {
				t.Error(failure.Message)
			}
		}
		if same := changesOf(t, fuzzed, fuzzed); len(same.Changes)+len(same.Failures) > 0 {
			t.Errorf("a tree differs from itself: %+v", same)
		}
	})
}
