// Package terragruntsample generates repositories for Terragrunt, for tests against the real tool and for benchmarks.
package terragruntsample

import (
	"fmt"
	"math/rand/v2"
)

// Stack is the folder of the stack that a sample has.
const Stack = "live/stacked"

// Sample says which repository to make. Each unit has one release, whose namespace comes by another way.
type Sample struct {
	Seed  uint64
	Units int
}

const module = `variable "name" {}

variable "app" {}

resource "helm_release" "this" {
  name      = var.name
  namespace = join("-", concat([try(var.app.namespace, "none")], try(var.app.parts, [])))
  chart     = "oci://registry.example.com/charts/app"
}
`

const root = `locals {
  env = read_terragrunt_config(find_in_parent_folders("env.hcl"))
}

remote_state {
  backend = "local"
  config = {
    path = "/states/${path_relative_to_include()}/terraform.tfstate"
  }
}

generate "helm" {
  path      = "helm.tf"
  if_exists = "overwrite"
  contents  = <<-EOF
    provider "helm" {
      kubernetes = {
        config_context = "${local.env.locals.name}:${path_relative_to_include()}:${path_relative_from_include()}"
      }
    }
  EOF
}

inputs = {
  app = { namespace = yamldecode(file("team.yaml")).name, parts = ["root"] }
}
`

const common = `locals {
  here = trimprefix(basename(get_parent_terragrunt_dir()), "_")
}

inputs = {
  app = { namespace = "${local.here}-${basename(get_terragrunt_dir())}", parts = ["common"] }
}
`

const env = `locals {
  name = basename(get_terragrunt_dir())
  unit = basename(get_original_terragrunt_dir())
}

inputs = { space = "of-${local.name}" }
`

// Files returns the repository, and the folders of its units.
func (s Sample) Files() (files map[string]string, units []string) {
	random := rand.New(rand.NewPCG(s.Seed, 0))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	files = map[string]string{
		"modules/app/main.tf": module, "live/root.hcl": root, "live/team.yaml": "name: team\n", "live/_common/app.hcl": common,
		"live/east/env.hcl": env, "live/west/env.hcl": env, Stack + "/env.hcl": env, "live/team.tfvars": "space = \"variables\"\n",
	}
	unit := func(name string, spaces ...string) string {
		strategy := func() string {
			return pick("", "  merge_strategy = \"deep\"\n", "  merge_strategy = \"shallow\"\n")
		}
		space := pick(append(spaces, `"literal"`, "include.app.locals.here", "local.env.locals.unit", "local.env.inputs.space", "feature.space.value",
			"basename(dirname(get_path_from_repo_root()))", `replace(path_relative_to_include("root"), "/", "-")`, `get_env("HELMGUARD_NOT_SET", "unset")`,
			`jsondecode(read_tfvars_file(find_in_parent_folders("team.tfvars"))).space`, `find_in_parent_folders("absent.hcl", "fallback")`,
			`try(read_terragrunt_config("absent.hcl").locals.a, "tried")`, `length(split("/", get_path_to_repo_root()))`)...)
		return "include \"root\" {\n  path = find_in_parent_folders(\"root.hcl\")\n" + strategy() + "}\n\n" +
			"include \"app\" {\n  path   = \"${get_repo_root()}/live/_common/app.hcl\"\n  expose = true\n" + pick(strategy(), strategy(), "  merge_strategy = \"no_merge\"\n") + "}\n\n" +
			"terraform {\n  source = \"${get_repo_root()}/modules//app\"\n}\n\nfeature \"space\" {\n  default = \"featured\"\n}\n\n" +
			"locals {\n  env = read_terragrunt_config(find_in_parent_folders(\"env.hcl\"))\n}\n\ninputs = {\n  name = " + name + "\n" +
			pick("", "  app  = { parts = [\"own\"] }\n", "  app  = { namespace = "+space+" }\n", "  app  = { namespace = "+space+", parts = [\"own\"] }\n") + "}\n"
	}
	files["catalog/app/terragrunt.hcl"] = unit("values.name", "values.space")
	for i := range s.Units {
		name := fmt.Sprintf("app%d", i)
		if i%5 != 4 {
			dir := "live/" + pick("east", "west", "west/inner") + "/" + name
			files[dir+"/terragrunt.hcl"], units = unit(fmt.Sprintf("%q", name)), append(units, dir)
			continue
		}
		flat, dir := random.IntN(2) == 0, Stack+"/.terragrunt-stack/apps/"+name
		if flat {
			dir = Stack + "/apps/" + name
		}
		files[Stack+"/terragrunt.stack.hcl"] += fmt.Sprintf("unit %[1]q {\n  source = \"../../catalog/app\"\n  path   = \"apps/%[1]s\"\n"+
			"  values = { name = %[1]q, space = \"stacked\" }\n\n  no_dot_terragrunt_stack = %[2]t\n}\n\n", name, flat)
		units = append(units, dir)
	}
	return files, units
}
