package compare

import (
	"cmp"
	"fmt"
	"io/fs"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/release"
)

// lookPast puts the last ancestor that evaluates in the place of a broken base.
func (c *comparer) lookPast(step *Step) bool {
	root, fault := step.Base.Root, step.Base.Fault
	take := func(tree fs.FS) *deploy.Snapshot {
		if side := c.cache.Open(tree, c.trees.Checkout, c.options); side.Has(root.Dir) {
			return deploy.Take(side.Tree, root)
		}
		return deploy.Empty(root)
	}
	tree, err := source.LastWorking(c.trees.Ancestors, func(tree fs.FS) bool {
		fault := take(tree).Fault
		return fault == nil || fault.Limit
	})
	if err != nil {
		fault = config.NewFault(err, fault.At)
	} else if tree != nil {
		snapshot := take(tree)
		if fault = snapshot.Fault; fault == nil {
			step.Base, step.Delta = snapshot, source.NewDelta(tree, c.trees.Head)
			return true
		}
	}
	c.result.Gaps = append(c.result.Gaps, release.Gap{
		Path:   cmp.Or(fault.At.Filename, root.Dir),
		Reason: fmt.Sprintf("%s has no earlier state to be compared with, since base is broken: %s", root.Name(), fault),
	})
	c.unjudged(step, fault)
	return false
}
