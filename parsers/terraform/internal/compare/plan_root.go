package compare

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/parsers/terraform/internal/discover"
	"github.com/helmguard/helmguard/parsers/terraform/internal/planfile"
	"github.com/helmguard/helmguard/release"
)

// Plan is a plan as the user has given it.
type Plan struct {
	*planfile.Plan
	// Name is for messages. Dir is the root that the plan belongs to, or empty to infer that.
	Name, Dir string
}

// follow gives a plan to the step of its root. A plan of a configuration that
// is not in the repository gets a step of its own.
func (c *comparer) follow(plan Plan, steps []*Step) ([]*Step, error) {
	if plan.Plan == nil {
		return nil, errors.New("the plan was not made by ReadPlan")
	}
	if plan.Dir != "" {
		plan.Dir = path.Clean(plan.Dir)
		if !c.head.Has(plan.Dir) {
			return nil, fmt.Errorf("the plan %s is given for %s, which has no Terraform files", plan.Name, plan.Dir)
		}
	}
	best := c.fittest(plan, steps)
	if i := slices.IndexFunc(best, func(s *Step) bool { return s.Head.Root.Dir != best[0].Head.Root.Dir }); i >= 0 {
		return nil, fmt.Errorf("the plan %s fits both %s and %s: name its root, as in --terraform-plan %s=%s",
			plan.Name, best[0].Head.Root.Dir, best[i].Head.Root.Dir, best[0].Head.Root.Dir, plan.Name)
	}
	var step *Step
	if i := slices.IndexFunc(best, func(s *Step) bool { return c.planned[s].Plan == nil }); i >= 0 {
		step = best[i]
	} else {
		step = c.extraStep(plan, best)
		steps = append(steps, step)
	}
	if plan.Partial() {
		steps = append(steps, step.Beside(plan.Plan))
	} else {
		step.Follow(plan.Plan)
	}
	if c.planned == nil {
		c.planned = map[*Step]Plan{}
	}
	c.planned[step] = plan
	return steps, nil
}

// fittest returns the steps whose head is most like the plan's configuration.
func (c *comparer) fittest(plan Plan, steps []*Step) []*Step {
	var best []*Step
	top := 1
	for _, step := range steps {
		score := Likeness(plan.Plan, step.Head)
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
func (c *comparer) extraStep(plan Plan, taken []*Step) *Step {
	if len(taken) > 0 {
		return &Step{Base: taken[0].Base, Head: taken[0].Head, Delta: c.delta, Apart: true}
	}
	root := discover.Root{Dir: cmp.Or(plan.Dir, plan.Name)}
	step := &Step{Base: deploy.Empty(root), Head: deploy.Empty(root), Delta: c.delta, Apart: true}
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
	for _, step := range slices.SortedFunc(maps.Keys(c.planned), func(a, b *Step) int { return cmp.Compare(c.planned[a].Name, c.planned[b].Name) }) {
		root := step.Head.Root
		explained := slices.ContainsFunc(c.result.Failures, func(p release.Problem) bool { return p.Owner == root.Name() }) ||
			slices.ContainsFunc(c.result.Changes, func(change release.Change) bool {
				return change.Subject().Root == root.Name() && Fails(&change)
			})
		if plan := c.planned[step]; plan.Errored && !explained {
			c.result.Failures = append(c.result.Failures, release.Problem{
				Tool: release.Terraform, Owner: root.Name(), Location: step.Head.Start(),
				Message: fmt.Sprintf("The plan %s failed, so it may leave releases out.", plan.Name),
				Remedy:  "Correct what `terraform plan` reports, and plan again.",
			})
		}
	}
}
