package terraform_test

import (
	"testing"

	"github.com/helmguard/helmguard/parsers/terraform"
)

// The values are those of `terraform console`. An empty one is for an answer that depends on the
// version of Terraform or on the variable.
func TestExpressionsAtTheEdgeOfTheirTypes(t *testing.T) {
	for expression, want := range map[string]string{
		`try(max("1"...), "refused")`:                                        `"refused"`,
		`try(contains({ a = 1 }, "a"), "refused")`:                           `"refused"`,
		`try(dirname(null), "refused")`:                                      `"refused"`,
		`try(tolist(tostring(null)), "refused")`:                             `"refused"`,
		`try(true ? "a" : [var.numbers], "refused")`:                         `"refused"`,
		`try(alltrue(tolist([null, "a"])), "refused")`:                       `"refused"`,
		`true ? 1 : "a"`:                                                     `"1"`,
		`lookup(tomap({ a = [] }), "b", [])`:                                 `[]`,
		`var.numbers > 1 || tobool("a")`:                                     `true`,
		`tobool("a") || var.numbers > 1`:                                     `true`,
		`var.numbers < 1 && tobool("a")`:                                     `false`,
		`tobool("a") && var.numbers < 1`:                                     `false`,
		`try(var.numbers > 1 || tobool("a"), "refused")`:                     "",
		`try(contains(["a"], null), "refused")`:                              "",
		`lookup(tomap({ a = var.numbers }), "b", ["1"])`:                     "",
		`lookup(tomap({ a = { n = var.numbers } }), "b", { n = [], m = 1 })`: "",
	} {
		text := "variable \"numbers\" {}\nterraform {\n  backend \"local\" {}\n}\n" + releaseIn("jsonencode("+expression+")")
		releases := new(terraform.Parser).List(treeOf(map[string]string{"main.tf": text}), nil, terraform.Options{}).Releases
		if len(releases) != 1 {
			t.Fatalf("%s: got %d releases", expression, len(releases))
		}
		if got, known := releases[0].Namespace.Text(); known != (want != "") || known && got != want {
			t.Errorf("%s = %s, want %q", expression, releases[0].Namespace, want)
		}
	}
}
