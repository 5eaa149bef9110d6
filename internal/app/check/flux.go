package check

import (
	"context"
	"io/fs"
	"sync"

	"github.com/helmguard/helmguard/internal/app/chart"
	"github.com/helmguard/helmguard/internal/app/config"
	"github.com/helmguard/helmguard/parsers/flux"
	"github.com/helmguard/helmguard/release"
)

type fluxTool struct{ parser flux.Parser }

func (t *fluxTool) list(ctx context.Context, tree, _ fs.FS, c *config.Config, fetch release.Fetch) (release.Inventory, error) {
	charts := newTemplateRenderer()
	defer charts.Close()
	return t.parser.List(tree, charts.options(ctx, c, fetch)), nil
}

func (t *fluxTool) compare(ctx context.Context, in *inputs) (release.Comparison, error) {
	charts := newTemplateRenderer()
	defer charts.Close()
	base, head := charts.options(ctx, in.base, in.request.access.base), charts.options(ctx, in.head, in.request.access.head)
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

// templateRenderer renders the charts that make HelmReleases. It pulls nothing, so head cannot aim it anywhere.
type templateRenderer struct {
	*chart.Renderer
	mu sync.Mutex
}

func newTemplateRenderer() *templateRenderer {
	return &templateRenderer{Renderer: chart.NewRenderer(nil)}
}

func (r *templateRenderer) options(ctx context.Context, c *config.Config, fetch release.Fetch) (options flux.Options) {
	if c.Flux != nil {
		options = *c.Flux
		options.File = c.Standing.Source
	}
	options.Ignore, options.Fetch = c.Ignored, fetch
	options.Render = func(tree fs.FS, install *release.Install, namespace, name string) ([]release.Template, error) {
		r.mu.Lock()
		defer r.mu.Unlock()
		rendering, err := r.RenderExactly(ctx, chart.Request{
			Side: chart.Side{Tree: tree, Install: install}, ID: release.Identity{Namespace: release.Known(namespace), Name: release.Known(name)},
			// A cluster that has Flux has its APIs, which such templates often ask for.
			Options: chart.Options{ByTemplate: true, AllAPIs: true},
		})
		return rendering.Templates, err
	}
	return options
}
