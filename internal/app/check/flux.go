package check

import (
	"io/fs"

	"github.com/helmguard/helmguard/internal/app/config"
	"github.com/helmguard/helmguard/parsers/flux"
	"github.com/helmguard/helmguard/release"
)

type fluxTool struct{ parser flux.Parser }

func (t *fluxTool) list(tree, _ fs.FS, c *config.Config) (release.Inventory, error) {
	return t.parser.List(tree, fluxOptions(c)), nil
}

func (t *fluxTool) compare(in *inputs) (release.Comparison, error) {
	return t.parser.Compare(in.trees, fluxOptions(in.base), fluxOptions(in.head))
}

func fluxOptions(c *config.Config) (options flux.Options) {
	if c.Flux != nil {
		options = *c.Flux
		options.File = c.Standing.Source
	}
	options.Ignore = c.Ignored
	return options
}
