package check

import (
	"context"
	"fmt"
	"io/fs"

	"github.com/helmguard/helmguard/internal/app/config"
	"github.com/helmguard/helmguard/parsers/terraform"
	"github.com/helmguard/helmguard/release"
)

type terraformTool struct {
	parser terraform.Parser
	plans  readOnce[terraform.Plan]
}

func (t *terraformTool) list(_ context.Context, tree, checkout fs.FS, c *config.Config, fetch release.Fetch) (release.Inventory, error) {
	return t.parser.List(tree, checkout, terraformOptions(c, fetch)), nil
}

func (t *terraformTool) compare(_ context.Context, in *inputs) (release.Comparison, error) {
	plans, err := t.plans.all(in.request.Plans, readPlan)
	if err != nil {
		return release.Comparison{}, err
	}
	base, head := terraformOptions(in.base, in.request.access.base), terraformOptions(in.head, in.request.access.head)
	return t.parser.Compare(in.trees, base, head, plans...)
}

func readPlan(input *InputFile) (terraform.Plan, error) {
	file, err := input.Open()
	if err != nil {
		return terraform.Plan{}, fmt.Errorf("cannot read the Terraform plan %s: %w; %s", input.Name, err, terraform.HowToPlan)
	}
	defer file.Close()
	plan, err := terraform.ReadPlan(input.Name, file)
	plan.Dir = input.Dir
	return plan, err
}

func terraformOptions(c *config.Config, fetch release.Fetch) (options terraform.Options) {
	if c.Terraform != nil {
		options = *c.Terraform
	}
	options.Ignore, options.Fetch = c.Ignored, fetch
	return options
}
