package check

import (
	"fmt"
	"io/fs"

	"github.com/helmguard/helmguard/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform"
	"github.com/helmguard/helmguard/release"
)

type terraformTool struct {
	parser terraform.Parser
	// plans are kept for later checks, since standard input can be read only once.
	plans map[*Input]terraform.Plan
}

func newTerraformTool() *terraformTool {
	return &terraformTool{plans: map[*Input]terraform.Plan{}}
}

func (t *terraformTool) list(tree, checkout fs.FS, c *config.Config) (release.Inventory, error) {
	return t.parser.List(tree, checkout, terraformOptions(c)), nil
}

func (t *terraformTool) compare(in *inputs) (release.Comparison, error) {
	var plans []terraform.Plan
	for _, input := range in.request.Plans {
		if _, read := t.plans[input]; !read {
			plan, err := readPlan(input)
			if err != nil {
				return release.Comparison{}, err
			}
			t.plans[input] = plan
		}
		plans = append(plans, t.plans[input])
	}
	return t.parser.Compare(in.trees, terraformOptions(in.base), terraformOptions(in.head), plans...)
}

func readPlan(input *Input) (terraform.Plan, error) {
	file, err := input.Open()
	if err != nil {
		return terraform.Plan{}, fmt.Errorf("cannot read the Terraform plan %s: %w; %s", input.Name, err, terraform.HowToPlan)
	}
	defer file.Close()
	plan, err := terraform.ReadPlan(input.Name, file)
	plan.Dir = input.Dir
	return plan, err
}

func terraformOptions(c *config.Config) terraform.Options {
	options := terraform.Options{Ignore: c.Ignored}
	if c.Terraform != nil {
		for _, root := range c.Terraform.Roots {
			options.Roots = append(options.Roots, terraform.Root(root))
		}
	}
	return options
}
