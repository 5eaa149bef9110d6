package terraform_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/helmguard/helmguard/release"
)

// A limit in [release.Unread] ends the check with exit code 2.
func TestLimitOnBothSidesIsNoPass(t *testing.T) {
	padding := "#" + strings.Repeat("x", 4<<20) + "\n"
	chain := map[string]string{"infra/call.tf": `module "m" { source = "../m0" }`}
	for i := range 40 {
		chain[fmt.Sprintf("m%d/main.tf", i)] = fmt.Sprintf(`module "m" { source = "../m%d" }`, i+1)
	}
	chain["m40/main.tf"] = releaseIn(`"deep"`)
	for name, test := range map[string]struct {
		// tail follows the release that moves, and files lie beside it.
		tail  string
		files map[string]string
	}{
		"the file of the release": {tail: padding},
		"another file":            {files: map[string]string{"infra/large.tf": padding}},
		"a variable file":         {files: map[string]string{"infra/terraform.tfvars": padding}},
		"a module's file":         {`module "m" { source = "../m" }`, map[string]string{"m/main.tf": releaseIn(`"a"`) + padding}},
		"a data file":             {`resource "helm_release" "b" { name = yamldecode(file("b.yaml")).name }`, map[string]string{"infra/b.yaml": padding}},
		"nested modules":          {files: chain},
		"steps":                   {tail: doubling(`"ab"`, `"${PREV}${PREV}"`) + `resource "helm_release" "b" { name = local.v60 }`},
	} {
		t.Run(name, func(t *testing.T) {
			at := func(namespace, readme string) map[string]string {
				files := map[string]string{"infra/main.tf": releaseIn(namespace) + test.tail, "README.md": readme}
				maps.Copy(files, test.files)
				return files
			}
			got := changesOf(t, at(`"shop"`, "old"), at(`"store"`, "old"))
			if !slices.ContainsFunc(got.Unread, func(edit release.Unread) bool { return edit.Limit != "" }) {
				t.Errorf("a move gives no limit: %+v", got)
			}
			if got := changesOf(t, at(`"shop"`, "old"), at(`"shop"`, "new")); len(got.Unread)+len(got.Failures) > 0 {
				t.Errorf("a change elsewhere gives %+v", got)
			}
		})
	}
}

func TestGitCryptFileThatGivesAnIdentity(t *testing.T) {
	at := func(app, values string) map[string]string {
		return map[string]string{
			"main.tf":  releaseIn(`yamldecode(file("app.yaml")).namespace`, `values = [file("values.yaml")]`),
			"app.yaml": "\x00GITCRYPT\x00" + app, "values.yaml": "\x00GITCRYPT\x00" + values,
		}
	}
	got := changesOf(t, at("\x9f", "\x9f"), at("\xa0", "\x9f"))
	if len(got.Changes) != 1 || got.Changes[0].Doubt == nil || got.Changes[0].Doubt.Cause.Path != "app.yaml" {
		t.Errorf("want a doubt that blames app.yaml, got %+v", got)
	}
	if got := changesOf(t, at("\x9f", "\x9f"), at("\x9f", "\xa0")); len(got.Changes)+len(got.Unread) > 0 {
		t.Errorf("other values give %+v", got)
	}
}
