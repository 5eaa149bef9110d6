package compare

import (
	"io/fs"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/pulumi/internal/deploy"
)

// ancestor returns the stack as it was before it broke, or nil. The error is
// that of base, or the limit that ended the search.
func (c *comparison) ancestor(file, name string, baseErr *source.Error) (*deploy.Stack, *source.Error) {
	evaluateIn := func(tree fs.FS) (*deploy.Stack, *source.Error) {
		if source.ID(tree, file) == "" {
			return &deploy.Stack{}, nil
		}
		return evaluate(c.cache.Load(tree, file), name, nil)
	}
	tree, err := source.LastWorking(c.trees.Ancestors, func(tree fs.FS) bool {
		_, err := evaluateIn(tree)
		return !err.Invalid()
	})
	switch {
	case err != nil:
		return nil, source.NewError(baseErr.At, err)
	case tree == nil:
		return nil, baseErr
	default:
		return evaluateIn(tree)
	}
}
