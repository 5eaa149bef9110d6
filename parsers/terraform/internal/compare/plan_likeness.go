package compare

import (
	"encoding/json"
	"slices"

	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/parsers/terraform/internal/planfile"
)

// Likeness rates how well a plan fits a root. It is 0 if they share no block.
func Likeness(plan *planfile.Plan, root *deploy.Snapshot) int {
	module := root.Top()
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
	const weight = 1 << 20
	return weight*(1+1000*(2*shared+1)/(len(planned)+declared+1)) + agreement(plan, root)
}

// agreement counts the values that a plan and a root share, less those in which they differ.
func agreement(plan *planfile.Plan, root *deploy.Snapshot) (score int) {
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
