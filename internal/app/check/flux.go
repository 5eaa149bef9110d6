package check

import (
	"context"
	"io/fs"

	"github.com/helmguard/helmguard/internal/app/config"
	"github.com/helmguard/helmguard/parsers/flux"
	"github.com/helmguard/helmguard/release"
)

type fluxTool struct{ parser flux.Parser }

func (t *fluxTool) list(ctx context.Context, tree, _ fs.FS, c *config.Config, fetch release.Fetch) (release.Inventory, error) {
	render, done := newTemplateRenderer(ctx)
	defer done()
	return t.parser.List(tree, fluxOptions(c, fetch, render)), nil
}

func (t *fluxTool) compare(ctx context.Context, in *inputs) (release.Comparison, error) {
	render, done := newTemplateRenderer(ctx)
	defer done()
	base, head := fluxOptions(in.base, in.request.access.base, render), fluxOptions(in.head, in.request.access.head, render)
	for _, update := range in.updates {
		if update.Assumes == "" && update.Before.Install.ChartPath != "" && update.After.Install.ChartPath != "" {
			// The two sides pair by their owner, which a moved block may have changed.
			before := *update.Before
			before.Root, before.Owner = update.After.Root, update.After.Owner
			base.Installed, head.Installed = append(base.Installed, before), append(head.Installed, *update.After)
		}
	}
	return t.parser.Compare(in.trees, base, head)
}

func fluxOptions(c *config.Config, fetch release.Fetch, render renderFunc) (options flux.Options) {
	if c.Flux != nil {
		options = *c.Flux
		options.File = c.Standing.Source
	}
	options.Ignore, options.Fetch, options.Render = c.Ignored, fetch, render
	return options
}
