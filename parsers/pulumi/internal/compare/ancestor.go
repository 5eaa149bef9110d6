package compare

import (
	"io/fs"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/deploy"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/discover"
)

// ancestor returns the stack as it was before it broke, or nil. The error is
// the fault of base, or the limit that ended the search.
func (c *comparison) ancestor(file, name string, baseErr *discover.Error) (*deploy.Stack, *discover.Error) {
	evaluate := func(tree fs.FS) (*deploy.Stack, *discover.Error) {
		if source.ID(tree, file) == "" {
			return &deploy.Stack{}, nil
		}
		earlier := c.cache.Load(tree, file)
		if !hasStack(earlier, name) {
			return &deploy.Stack{}, nil
		}
		return deploy.Evaluate(earlier, name, nil)
	}
	tree, err := source.LastWorking(c.trees.Ancestors, func(tree fs.FS) bool {
		_, err := evaluate(tree)
		return err == nil || err.Limit
	})
	switch {
	case err != nil:
		return nil, discover.NewError(baseErr.At, err)
	case tree == nil:
		return nil, baseErr
	default:
		return evaluate(tree)
	}
}
