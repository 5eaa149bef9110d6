package terraform_test

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/helmguard/helmguard/parsers/terraform"
	"github.com/helmguard/helmguard/release"
)

// sides returns both trees of files in which «old|new» marks each edit.
func sides(files map[string]string) release.Trees {
	var trees [2]map[string]string
	for side := range trees {
		trees[side] = map[string]string{}
		for name, text := range files {
			for strings.Contains(text, "«") {
				before, rest, _ := strings.Cut(text, "«")
				edit, after, _ := strings.Cut(rest, "»")
				text = before + strings.Split(edit, "|")[side] + after
			}
			trees[side][name] = text
		}
	}
	return release.Trees{Base: treeOf(trees[0]), Head: treeOf(trees[1]), WantUpdates: true}
}

// summary names what is special about the one update of a comparison.
func summary(updates []release.Update) string {
	if len(updates) != 1 {
		return fmt.Sprint(len(updates), " updates")
	}
	u, words := updates[0], []string{"update"}
	for word, holds := range map[string]bool{"deferred": u.Deferred != "", "reuses": u.ReusesValues, "assumes": u.Assumes != "", "unread " + u.Unread: u.Unread != ""} {
		if holds {
			words = append(words, word)
		}
	}
	slices.Sort(words[1:])
	return strings.Join(words, ", ")
}

func TestUpdates(t *testing.T) {
	const (
		none     = "0 updates"
		local    = "chart = \"../charts/web\"\n"
		remote   = "chart = \"oci://registry.example.com/web\"\n"
		template = "charts/web/templates/a.yaml"
	)
	type files = map[string]string
	for name, test := range map[string]struct {
		block string
		files files
		want  string
	}{
		"a version":                       {remote + `version = "«1|2».0.0"`, nil, "update"},
		"a version of a named repository": {"chart = \"stable/web\"\nversion = \"«1|2»\"", nil, "update"},
		"a timeout":                       {remote + `timeout = «1|2»`, nil, none},
		"a file of values":                {remote + `values = [file("../v.yaml")]`, files{"v.yaml": "a: «1|2»"}, "update"},
		"a file that is not used":         {local, files{"v.yaml": "a: «1|2»"}, none},
		"values in another place":         {remote + `values = [«"a: 1"|local.v»]`, files{"infra/l.tf": `locals { v = "a: 1" }`}, none},
		"another root's output": {remote + `values = [data.terraform_remote_state.s.outputs.v]`, files{
			"infra/s.tf":    "data \"terraform_remote_state\" \"s\" {\nbackend = \"local\"\nconfig = { path = \"../state/terraform.tfstate\" }\n}",
			"state/main.tf": `output "v" { value = "a: «1|2»" }`,
		}, "update"},
		"a file that a workspace may name": {remote + `values = [file("${terraform.workspace}.yaml")]`, files{"infra/a.yaml": "a: «1|2»"}, "update, assumes"},
		"a file that a variable may name":  {remote + `values = [file(var.path)]`, files{"infra/a.yaml": "a: «1|2»"}, none},

		"a template":                      {local, files{template: "«a|b»"}, "update, deferred"},
		"a file that a template links to": {local, files{template: "-> ../../../t.txt", "t.txt": "«a|b»"}, "update, deferred"},
		"a template and the version":      {local, files{template: "«a|b»", "charts/web/Chart.yaml": "version: «1|2».0.0"}, "update"},
		"a version under upgrade_install": {local + "upgrade_install = true", files{"charts/web/Chart.yaml": "version: «1|2».0.0"}, "update, deferred"},
		"a template and a timeout":        {local + `timeout = «1|2»`, files{template: "«a|b»"}, "update"},
		"a template and its digest":       {local + `description = filesha1("../` + template + `")`, files{template: "«a|b»"}, "update"},
		"a template and a time stamp":     {local + `description = timestamp()`, files{template: "«a|b»"}, "update"},
		"a template that plans show":      {local, files{template: "«a|b»", "infra/p.tf": `provider "helm" { experiments = { manifest = true } }`}, "update"},

		"reuse_values":                 {remote + "reuse_values = true\nvalues = [\"a: «1|2»\"]", nil, "update, reuses"},
		"reuse_values and a new chart": {remote + "reuse_values = true\nvalues = [\"a: 1\"]\nversion = \"«1|2»\"", nil, "update, assumes, reuses"},
		"reset_values wins":            {remote + "reuse_values = true\nreset_values = true\nvalues = [\"a: «1|2»\"]", nil, "update"},
		"no values left":               {remote + `«values = ["a: 1"]|»`, nil, "update, reuses"},
		"only a comment left":          {remote + `values = ["«|# »a: 1", "{}"]`, nil, "update, reuses"},
		"no values left, and a reset":  {remote + "reset_values = true\n" + `«values = ["a: 1"]|»`, nil, "update"},

		"ignored values":  {remote + "values = [\"a: «1|2»\"]\nlifecycle { ignore_changes = [values] }", nil, none},
		"ignored version": {remote + "version = \"«1|2»\"\nlifecycle { ignore_changes = [version] }", nil, none},
		"all ignored":     {local + "lifecycle { ignore_changes = all }", files{template: "«a|b»"}, none},

		"a sensitive value":       {remote + `set_sensitive = [{ name = "p", value = "«a|b»" }]`, nil, "update, unread set_sensitive p"},
		"an unknown value":        {remote + `set = [{ name = "p", value = var.«a|b» }]`, nil, "update, unread set p"},
		"an unknown that goes":    {remote + `values = [yamlencode({ a = 1«, b = var.b|» })]`, nil, "update, unread values[0].b"},
		"a write-only value":      {remote + "set_wo_revision = 1\n" + `set_wo = [{ name = "p", value = "«a|b»" }]`, nil, none},
		"a post-renderer":         {remote + `postrender = { binary_path = "«a|b»" }`, nil, "update, unread postrender"},
		"beside an unknown":       {remote + `values = [local.v]`, files{"infra/l.tf": `locals { v = yamlencode({ a = «1|2», b = var.b }) }`}, "update"},
		"a layer before unknowns": {remote + `values = [«|"a: 1", »yamlencode({ b = var.b }), "c: ${var.c}"]`, nil, "update"},
		"an unknown that moves": {remote + `values = ["a: ${role.«a|b».arn}"]`, files{
			"infra/r.tf": "resource \"role\" \"«a|b»\" {}\n«|moved {\nfrom = role.a\nto = role.b\n}»",
		}, none},

		"an unknown count": {remote + "count = var.on ? 1 : 0\nversion = \"«1|2»\"", nil, "update, assumes"},
		"a library":        {remote + `version = "«1|2»"`, files{"infra/p.tf": ""}, "update, assumes"},
		"a deleted Namespace": {remote + `version = "«1|2»"`, files{
			"infra/n.tf": "«resource \"kubernetes_namespace\" \"n\" {\nmetadata { name = \"shop\" }\n}|»",
		}, none},
	} {
		t.Run(name, func(t *testing.T) {
			all := files{"infra/p.tf": `provider "helm" {}`, "infra/main.tf": releaseIn(`"shop"`, test.block), "charts/web/Chart.yaml": "version: 1.0.0"}
			maps.Copy(all, test.files)
			trees := sides(all)
			var parser terraform.Parser
			compare(t, &parser, release.Trees{Base: trees.Head, Head: trees.Head, Full: true})
			quick := compare(t, &parser, trees)
			trees.Full = true
			full := compare(t, &terraform.Parser{}, trees)
			if got := summary(quick.Updates); got != test.want || len(quick.Unread) > 0 || !reflect.DeepEqual(quick.Updates, full.Updates) {
				t.Errorf("got %q with %v, and %q without shortcuts; want %q", got, quick.Unread, summary(full.Updates), test.want)
			}
		})
	}
}

func TestUpdateSources(t *testing.T) {
	got := compare(t, &terraform.Parser{}, sides(map[string]string{
		"infra/main.tf":          "provider \"helm\" {}\nvariable \"size\" {}\nmodule \"«a|b»\" {\n  source = \"../app\"\n  size = var.size\n}\n«|moved {\nfrom = module.a\nto = module.b\n}»",
		"infra/terraform.tfvars": "other = 1\nsize = \"«1|2»Gi\"\n",
		"app/main.tf":            "variable \"size\" {}\n" + releaseIn(`"shop"`, `values = [file("${path.module}/v.yaml")]`, `set = [{ name = "size", value = var.size }]`),
		"app/v.yaml":             "a: 1\n",
	})).Updates
	want := []release.Lines{
		{Path: "app/main.tf", First: 2, Last: 7}, {Path: "app/v.yaml"}, {Path: "infra/main.tf", First: 5, Last: 5},
		{Path: "infra/terraform.tfvars", First: 2, Last: 2}, {Path: "infra/main.tf", First: 3, Last: 6},
	}
	if len(got) != 1 || !slices.Equal(got[0].Before.Install.Sources, want) || !slices.Equal(got[0].After.Install.Sources, want) {
		t.Fatalf("got %+v", got[0].After.Install)
	}
}

func TestPlanDecidesWhenAnUpgradeRuns(t *testing.T) {
	for action, want := range map[string]string{"update": "update", "no-op": "update, deferred"} {
		plan, err := terraform.ReadPlan("plan.json", strings.NewReader(`{"format_version": "1.2", "resource_changes": [{"address": "helm_release.web", "type": "helm_release",
			"change": {"actions": ["`+action+`"], "before": {"name": "web", "namespace": "shop"}, "after": {"name": "web", "namespace": "shop"}}}]}`))
		if plan.Dir = "."; err != nil {
			t.Fatal(err)
		}
		trees := sides(map[string]string{"main.tf": releaseIn(`"shop"`, `chart = "./web"`), "web/Chart.yaml": "", "web/templates/a.yaml": "«a|b»"})
		if got := summary(compare(t, &terraform.Parser{}, trees, plan).Updates); got != want {
			t.Errorf("%s: got %q, want %q", action, got, want)
		}
	}
}

func TestStillDeclared(t *testing.T) {
	each := func(collection, chart string) string {
		return "resource \"helm_release\" \"app\" {\nfor_each = " + collection + "\nname = each.key\nchart = " + chart + "\n}\n"
	}
	for name, test := range map[string]struct {
		text string
		want bool
	}{
		"the block deleted":      {"«" + releaseIn(`"a"`) + "|»", false},
		"the call deleted":       {`provider "helm" {}` + "\n«module \"m\" { source = \"./m\" }|»", false},
		"a count":                {releaseIn(`"a"`, "count = «1|0»"), true},
		"a call's count":         {"module \"m\" {\nsource = \"./m\"\ncount = «1|0»\n}", true},
		"a list of names":        {each(`toset(["a"«, "b"|»])`, `"./app"`), true},
		"a list of charts":       {each(`toset(["a"«, "b"|»])`, "each.key"), false},
		"an entry":               {each("{\na = { size = 1 }\n«b = { size = 2 }\n|»}", `"./app"`), false},
		"an entry of a file":     {each(`yamldecode(file("apps.yaml"))`, `"./app"`), false},
		"an entry switched off":  {each("{ for k, v in {\na = { on = true }\nb = { on = «true|false», chart = \"x\" }\n} : k => v if v.on }", `try(each.value.chart, "y")`), true},
		"an entry not selected":  {each("{ for k, v in local.all : k => v if contains([\"a\"«, \"b\"|»], k) }", `"./app"`) + "locals {\nall = { a = {}, b = {} }\n}", true},
		"an entry not looked up": {each("{ for k in [\"a\"«, \"b\"|»] : k => local.all[k] }", "each.value.chart") + "locals {\nall = { a = { chart = \"x\" }, b = { chart = \"y\" } }\n}", true},
		"an item with its chart": {"locals {\nall = [\n«{ name = \"b\", chart = \"x\" },\n|»]\n}\nprovider \"helm\" {}\n" +
			"resource \"helm_release\" \"app\" {\ncount = length(local.all)\nname = local.all[count.index].name\nchart = local.all[count.index].chart\n}\n", false},
	} {
		t.Run(name, func(t *testing.T) {
			files := map[string]string{"main.tf": test.text, "p.tf": `provider "kubernetes" {}`, "apps.yaml": "a:\n  size: 1\n«\"b\":\n  size: 1\n|»"}
			if strings.Contains(test.text, "./m") {
				files["m/main.tf"] = releaseIn(`"a"`)
			}
			got := compare(t, &terraform.Parser{}, sides(files)).Changes
			if len(got) != 1 || got[0].Removal == nil || got[0].Removal.StillDeclared != test.want {
				t.Errorf("got %+v, want one removal with %v", got, test.want)
			}
		})
	}
}
