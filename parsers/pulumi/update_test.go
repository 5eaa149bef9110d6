package pulumi_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/helmguard/helmguard/release"
)

// upgrades gives head's side of each update, and what is said about it.
func upgrades(comparison release.Comparison) string {
	var words []string
	for _, update := range comparison.Updates {
		after := update.After.Install
		words = append(words, after.ChartPath+after.ChartName+after.Version)
		for _, layer := range after.Values {
			words = append(words, string(layer.YAML))
		}
		for _, object := range after.Objects {
			words = append(words, object.Name)
		}
		for _, flag := range []struct {
			word string
			set  bool
		}{
			{"deferred", update.Deferred != ""}, {"assumes", update.Assumes != ""}, {"reuses", update.ReusesValues},
			{"unknown", after.Unknown != nil}, {"unread:" + update.Unread, update.Unread != ""},
		} {
			if flag.set {
				words = append(words, flag.word)
			}
		}
	}
	return strings.TrimSpace(strings.Join(words, " "))
}

func TestUpdatesOfPrograms(t *testing.T) {
	with := func(properties ...string) string {
		return program(append([]string{"name: site", "namespace: ns"}, properties...)...)
	}
	chart := []string{"store/Chart.yaml", "version: 1.0.0", "store/templates/a.yaml", "old", "README.md", "text"}
	inFile, file := "valueYamlFiles: [{fn::fileAsset: v.yaml}]", []string{"v.yaml", "a: old"}
	removed := []string{"      values: {a: old}\n", ""}
	for _, c := range []change{
		{"value", with("values: {a: old}"), oldToNew, `store {"a":"new"}`, nil},
		{"version", with("version: 1.0.0"), []string{"1.0.0", "2.0.0"}, "store2.0.0", nil},
		{"another input", with("description: old"), oldToNew, "", nil},
		{"with an alias", with("values: {a: old}") + options("aliases: [{name: web}]"), append(newKey, oldToNew...), `store {"a":"new"}`, nil},
		{"with a move", program("namespace: old", "values: {a: old}"), oldToNew, "", nil},
		{"replaced", with("values: {a: old}") + options("replaceOnChanges: [values]"), oldToNew, "", nil},
		{"values file", with(inFile), oldToNew, "store a: new", file},
		{"template", with(), oldToNew, "store deferred", chart},
		{"template and version", with(), append(oldToNew, "1.0.0", "1.0.1"), "store", chart},
		{"template and another input", with("description: old"), oldToNew, "store", chart},
		{"template, on a provider that renders", with() + options("version: 4.4.0"), oldToNew, "store", chart},
		{"beside the chart", with(), []string{"text", "more"}, "", chart},
		{"all values removed", with("values: {a: old}"), removed, "store reuses", nil},
		{"all values removed and reset", with("values: {a: old}", "resetValues: true"), removed, "store", nil},
		{"reuseValues", with("values: {a: old}", "reuseValues: true"), oldToNew, `store {"a":"new"} reuses`, nil},
		{"values ignored", with("values: {a: old}", inFile) + options("ignoreChanges: [values]"), oldToNew, "", file},
		{"all ignored", with("values: {a: old}", "version: old") + options("ignoreChanges: ['*']"), oldToNew, "", nil},
		{"one value ignored", with("values: {a: {b: old}, c: old}") + options("ignoreChanges: ['values.*.b']"), oldToNew, `store {"a":{"b":"old"},"c":"new"}`, nil},
		{"one value of a file ignored", with(inFile) + options("ignoreChanges: [values.a]"), oldToNew, "store a: new unknown", file},
		{"postrender", with("values: {a: old}", "postrender: ./patch"), oldToNew, `store {"a":"new"} unknown`, nil},
		{"postrender changed", with("postrender: ./old"), oldToNew, "store unknown unread:what postrender does", nil},
		{"secret", with("values: {a: '${key}'}"), oldToNew, "store {} unknown unread:values.a", prod("key: {secure: 'v1:old'}")},
		{"beside a secret", with("values: {a: '${key}', b: old}"), oldToNew, `store {"b":"new"} unknown`, prod("key: {secure: 'v1:x'}")},
		{"default under an environment", with("values: {a: '${key}'}") + "config: {key: old}\n", oldToNew, `store {"a":"new"} assumes`, []string{"Pulumi.prod.yaml", "environment: [a]"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			base, head := c.trees()
			if got := upgrades(compare(t, base, head)); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestSourcesOfAnUpdate(t *testing.T) {
	text := program("name: site", "values:", "  a: ${text}", "timeout: 1", "valueYamlFiles: [{fn::fileAsset: v.yaml}]") + "variables:\n  text: x${key}\n"
	base, head := change{program: text, edit: oldToNew, files: append(prod("a: b\n  key: |\n    one\n    old"), "v.yaml", "a: b")}.trees()
	got := fmt.Sprint(compare(t, base, head).Updates[0].After.Install.Sources)
	if want := "[{Pulumi.yaml 7 7} {Pulumi.yaml 9 10} {Pulumi.yaml 12 12} {Pulumi.yaml 14 14} {Pulumi.prod.yaml 3 5} {v.yaml 0 0}]"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestUpdatesOfPreviews(t *testing.T) {
	valued := func(members ...any) object { return web.input("values", object{}.with(members...)) }
	diffed := func(old, now object, path string) object {
		return step("update", old, now, "values").with("detailedDiff", object{path: object{}})
	}
	remote, listed := web.input("chart", "repo/store"), object{"PersistentVolumeClaim/v1": []string{"other"}}
	chart := func(template string) []string {
		return []string{"charts/store/Chart.yaml", "version: 1.0.0", "charts/store/templates/a.yaml", template}
	}
	base := nodeProject(chart("old")...)
	for _, r := range []row{
		when("no change", "", same(valued("a", secret))),
		when("another input", "", step("update", web, web, "timeout")),
		when("value", `charts/store {"a":2}`, diffed(valued("a", 1), valued("a", 2), "values.a")),
		when("beside a secret", `charts/store {"a":2} unknown`, diffed(valued("a", 1, "ab", secret), valued("a", 2, "ab", secret), "values.a")),
		when("secret", "charts/store unknown unread:values.a.b", diffed(valued("a.b", secret), valued("a.b", secret), `values["a.b"]`)),
		when("all secret", "charts/store unknown unread:values", diffed(web.input("values", secret), web.input("values", secret), "values.a")),
		when("unknown", "charts/store unknown unread:values.a", diffed(valued("a", 1), valued("a", unknown), "values.a")),
		when("another version deployed", "charts/store1.0.0 assumes", step("update", web.input("version", "0.9.0"), web.input("version", "1.0.0"), "version")),
		when("objects listed", "other", step("update", remote, remote.input("resourceNames", listed), "resourceNames")),
		when("objects listed, and the chart at hand", `charts/store {"a":1}`, step("update", web, valued("a", 1).input("resourceNames", listed), "values")),
	} {
		if got := upgrades(compare(t, base, base, document(r.steps...))); got != r.want {
			t.Errorf("%s: got %q, want %q", r.name, got, r.want)
		}
	}
	if got := upgrades(compare(t, base, nodeProject(chart("new")...), document(same(web)))); got != "charts/store deferred" {
		t.Errorf("an edited template gives %q, want a deferred update", got)
	}
	if got := upgrades(compare(t, base, base, events(step("update", valued("a", secret), valued("a", secret), "values")))); got != "charts/store unknown unread:values.a" {
		t.Errorf("a secret of an event gives %q, want it unread", got)
	}
}
