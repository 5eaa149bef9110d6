package compare

import (
	"cmp"
	"fmt"
	"io/fs"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/release"
)

// useAncestor puts the last ancestor that evaluates in the place of a broken base.
func (c *comparison) useAncestor(diff *rootDiff) bool {
	root, err := diff.Base.Root, diff.Base.Err
	take := func(tree fs.FS) *deploy.Snapshot {
		side := c.cache.Open(tree, c.trees.Checkout, c.base.Remotes, c.options)
		if unit, found := side.UnitOrStack(diff.Head.Root); root.IsUnit() && found {
			unit.VarFiles = root.VarFiles
			return deploy.Evaluate(side.Tree, unit)
		} else if !root.IsUnit() && side.Has(root.Dir) {
			return deploy.Evaluate(side.Tree, root)
		}
		return deploy.Empty(root)
	}
	tree, tooFar := source.LastWorking(c.trees.Ancestors, func(tree fs.FS) bool {
		err := take(tree).Err
		return !err.Invalid()
	})
	if tooFar != nil {
		err = source.NewError(err.At, tooFar)
	} else if tree != nil {
		snapshot := take(tree)
		if err = snapshot.Err; err == nil {
			diff.Base, diff.Delta = snapshot, source.NewDelta(tree, c.trees.Head)
			diff.compareStates()
			return true
		}
	}
	c.result.Gaps = append(c.result.Gaps, release.Gap{
		Path:   cmp.Or(err.At.Path, root.Dir),
		Reason: fmt.Sprintf("%s has no earlier state to be compared with, since base is broken: %s", root.Name(), err),
	})
	c.addUncompared(diff, err)
	return false
}
