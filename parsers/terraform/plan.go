package terraform

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"

	"github.com/helmguard/helmguard/parsers/terraform/internal/compare"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/parsers/terraform/internal/discover"
	"github.com/helmguard/helmguard/parsers/terraform/internal/planfile"
	"github.com/helmguard/helmguard/release"
)

// Plan is the output of `terraform show -json`. [ReadPlan] makes one.
type Plan struct {
	// Dir is the root that the plan belongs to, or empty to infer that.
	Dir string

	name   string
	parsed *planfile.Plan
}

// HowToPlan says how to make what [ReadPlan] reads.
const HowToPlan = "make one with `terraform plan -out=tfplan && terraform show -json tfplan > plan.json`"

// ReadPlan reads a plan. Its name is for messages.
func ReadPlan(name string, r io.Reader) (Plan, error) {
	parsed, err := planfile.Read(r)
	if err != nil {
		return Plan{}, fmt.Errorf("cannot read the Terraform plan %s: %w; %s", name, err, HowToPlan)
	}
	return Plan{name: name, parsed: parsed}, nil
}

// follow gives a plan to the step of its root. A plan of a configuration that
// is not in the repository gets a step of its own.
func (c *comparer) follow(plan Plan, steps []*compare.Step) ([]*compare.Step, error) {
	if plan.parsed == nil {
		return nil, errors.New("the plan was not made by ReadPlan")
	}
	if plan.Dir != "" {
		plan.Dir = path.Clean(plan.Dir)
		if !c.head.Has(plan.Dir) {
			return nil, fmt.Errorf("the plan %s is given for %s, which has no Terraform files", plan.name, plan.Dir)
		}
	}
	best := c.fittest(plan, steps)
	if i := slices.IndexFunc(best, func(s *compare.Step) bool { return s.Head.Root.Dir != best[0].Head.Root.Dir }); i >= 0 {
		return nil, fmt.Errorf("the plan %s fits both %s and %s: name its root, as in --terraform-plan %s=%s",
			plan.name, best[0].Head.Root.Dir, best[i].Head.Root.Dir, best[0].Head.Root.Dir, plan.name)
	}
	var step *compare.Step
	if i := slices.IndexFunc(best, func(s *compare.Step) bool { return c.planned[s].parsed == nil }); i >= 0 {
		step = best[i]
	} else {
		step = c.extraStep(plan, best)
		steps = append(steps, step)
	}
	if plan.parsed.Partial() {
		steps = append(steps, step.Beside(plan.parsed))
	} else {
		step.Follow(plan.parsed)
	}
	if c.planned == nil {
		c.planned = map[*compare.Step]Plan{}
	}
	c.planned[step] = plan
	return steps, nil
}

// fittest returns the steps whose head is most like the plan's configuration.
func (c *comparer) fittest(plan Plan, steps []*compare.Step) []*compare.Step {
	var best []*compare.Step
	top := 1
	for _, step := range steps {
		score := compare.Likeness(plan.parsed, step.Head)
		if plan.Dir != "" && step.Head.Root.Dir == plan.Dir && step.Head.Exists() {
			score++
		} else if plan.Dir != "" {
			continue
		}
		if score > top {
			top, best = score, nil
		}
		if score == top {
			best = append(best, step)
		}
	}
	return best
}

// extraStep returns a step for a further workspace of a root, for a folder that
// was not taken for a root, or for a plan that has no configuration here.
func (c *comparer) extraStep(plan Plan, taken []*compare.Step) *compare.Step {
	if len(taken) > 0 {
		return &compare.Step{Base: taken[0].Base, Head: taken[0].Head, Delta: c.delta, Apart: true}
	}
	root := discover.Root{Dir: cmp.Or(plan.Dir, plan.name)}
	step := &compare.Step{Base: deploy.Empty(root), Head: deploy.Empty(root), Delta: c.delta, Apart: true}
	if plan.Dir != "" {
		step.Head = deploy.Take(c.head.Tree, root)
		if c.base.Has(plan.Dir) {
			step.Base = deploy.Take(c.base.Tree, root)
		}
	}
	return step
}

// reportErroredPlans fails each plan that did, unless a finding explains why.
func (c *comparer) reportErroredPlans() {
	for _, step := range slices.SortedFunc(maps.Keys(c.planned), func(a, b *compare.Step) int { return cmp.Compare(c.planned[a].name, c.planned[b].name) }) {
		root := step.Head.Root
		explained := slices.ContainsFunc(c.result.Failures, func(p release.Problem) bool { return p.Owner == root.Name() }) ||
			slices.ContainsFunc(c.result.Changes, func(change release.Change) bool {
				return change.Subject().Root == root.Name() && compare.Fails(&change)
			})
		if plan := c.planned[step]; plan.parsed.Errored && !explained {
			c.result.Failures = append(c.result.Failures, release.Problem{
				Tool: release.Terraform, Owner: root.Name(), Location: step.Head.Start(),
				Message: fmt.Sprintf("The plan %s failed, so it may leave releases out.", plan.name),
				Remedy:  "Correct what `terraform plan` reports, and plan again.",
			})
		}
	}
}
