package compare

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/parsers/terraform/internal/discover"
	"github.com/helmguard/helmguard/parsers/terraform/internal/planfile"
)

// Plan is a plan as the user has given it.
type Plan struct {
	*planfile.Plan
	// Name is for messages. Dir is the root that the plan belongs to, or empty to infer that.
	Name, Dir string
}

// assignPlan gives a plan to the rootDiff of its root. A plan of a configuration that
// is not in the repository gets one of its own.
func (c *comparison) assignPlan(plan Plan, diffs []*rootDiff) ([]*rootDiff, error) {
	if plan.Plan == nil {
		return nil, errors.New("the plan was not made by ReadPlan")
	}
	if plan.Dir != "" {
		plan.Dir = path.Clean(plan.Dir)
		if !c.head.HasRoot(discover.Root{Dir: plan.Dir}) {
			return nil, fmt.Errorf("the plan %s is given for %s, which has no Terraform files", plan.Name, plan.Dir)
		}
	}
	best := c.bestFits(plan, diffs)
	if i := slices.IndexFunc(best, func(d *rootDiff) bool { return d.Head.Root.Dir != best[0].Head.Root.Dir }); i >= 0 && best[i].isUnit() {
		// The units of one module may look all alike, and the plan is then judged by itself.
		best = nil
	} else if i >= 0 {
		return nil, fmt.Errorf("the plan %s fits both %s and %s: name its root, as in --terraform-plan %s=%s",
			plan.Name, best[0].Head.Root.Dir, best[i].Head.Root.Dir, best[0].Head.Root.Dir, plan.Name)
	}
	var diff *rootDiff
	if i := slices.IndexFunc(best, func(d *rootDiff) bool { return c.planned[d].Plan == nil }); i >= 0 {
		diff = best[i]
	} else {
		diff = c.extraDiff(plan, best)
		diffs = append(diffs, diff)
	}
	if plan.Partial() {
		diffs = append(diffs, diff.splitForPlan(plan.Plan))
	} else {
		diff.usePlan(plan.Plan)
	}
	c.planned[diff] = plan
	return diffs, nil
}

// bestFits returns the roots whose head is most like the plan's configuration.
func (c *comparison) bestFits(plan Plan, diffs []*rootDiff) []*rootDiff {
	var best []*rootDiff
	top := 1
	for _, diff := range diffs {
		score := planScore(plan.Plan, diff.Head)
		if plan.Dir != "" && diff.Head.Root.Dir == plan.Dir && diff.Head.Exists() {
			score++
		} else if plan.Dir != "" {
			continue
		}
		if score > top {
			top, best = score, nil
		}
		if score == top {
			best = append(best, diff)
		}
	}
	return best
}

// extraDiff returns a rootDiff for a further workspace of a root, for a folder that
// was not taken for a root, or for a plan that has no configuration here.
func (c *comparison) extraDiff(plan Plan, taken []*rootDiff) *rootDiff {
	if len(taken) > 0 {
		return &rootDiff{Base: taken[0].Base, Head: taken[0].Head, Delta: c.delta, Standalone: true}
	}
	root := discover.Root{Dir: cmp.Or(plan.Dir, plan.Name)}
	diff := &rootDiff{Base: deploy.Empty(root), Head: deploy.Empty(root), Delta: c.delta, Standalone: true}
	if plan.Dir != "" && c.head.Has(plan.Dir) {
		diff.Head = deploy.Evaluate(c.head.Tree, root)
		if c.base.Has(plan.Dir) {
			diff.Base = deploy.Evaluate(c.base.Tree, root)
		}
	}
	return diff
}

// planScore rates how well a plan fits a root. It is 0 if they share no block.
func planScore(plan *planfile.Plan, root *deploy.Snapshot) int {
	module := root.RootModule()
	if module == nil {
		return 0
	}
	planned, shared, declared := plan.Blocks(), 0, 0
	for _, name := range planned {
		if module.Blocks[name] != nil {
			shared++
		}
	}
	for _, block := range module.Blocks {
		if block.Type == "resource" || block.Type == "data" || block.Type == "module" {
			declared++
		}
	}
	if shared == 0 && len(planned)+declared > 0 {
		return 0
	}
	// The share of common blocks decides, and the values only break a tie.
	const weight = 1 << 20
	perMille := 1000 * (2*shared + 1) / (len(planned) + declared + 1)
	return weight*(1+perMille) + sharedValues(plan, root)
}

// sharedValues counts the values that a plan and a root share, less those in which they differ.
func sharedValues(plan *planfile.Plan, root *deploy.Snapshot) (score int) {
	rate := func(field deploy.Field, agrees func(string) bool) {
		if text, known := field.Text.Known(); known && field.Set && agrees(text) {
			score++
		} else if known && field.Set {
			score--
		}
	}
	for name, variable := range plan.Variables {
		var given planfile.Leaf
		if json.Unmarshal(variable.Value, &given) == nil && given.IsText {
			rate(root.Variable(name), func(text string) bool { return text == given.Text })
		}
	}
	releases, constants := byOwner(root), plan.Constants()
	for _, resource := range plan.Changes {
		if r := releases[resource.Name]; r != nil {
			rate(r.Name, func(text string) bool { return text == resource.Change.After.Name.Text })
			rate(r.Namespace, func(text string) bool { return text == resource.Change.After.Namespace.Text })
			rate(r.Target.Context, func(text string) bool { return slices.Contains(constants, text) })
		}
	}
	return score
}
