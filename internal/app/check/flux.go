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

func fluxOptions(c *config.Config) flux.Options {
	options := flux.Options{Ignore: c.Ignored}
	if c.Flux != nil {
		options.Vars, options.Version, options.File = c.Flux.Vars, c.Flux.Version, c.Standing.Source
		for _, root := range c.Flux.Roots {
			options.Roots = append(options.Roots, flux.Root(root))
		}
	}
	return options
}
