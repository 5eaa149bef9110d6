package check

import (
	"context"
	"io/fs"

	"github.com/helmguard/helmguard/internal/app/config"
	"github.com/helmguard/helmguard/parsers/helmfile"
	"github.com/helmguard/helmguard/release"
)

type helmfileTool struct {
	parser helmfile.Parser
	// others are the tools that Helmfile may seed a cluster for.
	others []tool
}

func (t *helmfileTool) list(ctx context.Context, tree, _ fs.FS, c *config.Config, fetch release.Fetch) (release.Inventory, error) {
	return t.parser.List(tree, t.options(ctx, tree, c, fetch)), nil
}

func (t *helmfileTool) compare(ctx context.Context, in *inputs) (release.Comparison, error) {
	return t.parser.Compare(in.trees, t.options(ctx, in.trees.Base, in.base, in.request.access.base), t.options(ctx, in.trees.Head, in.head, in.request.access.head))
}

func (t *helmfileTool) options(ctx context.Context, tree fs.FS, c *config.Config, fetch release.Fetch) (options helmfile.Options) {
	if c.Helmfile != nil {
		options = *c.Helmfile
	}
	options.Ignore, options.Fetch = c.Ignored, fetch
	options.Others = func() (releases []release.Release) {
		for _, other := range t.others {
			// Their own turn reports any error. Nothing is downloaded for this.
			inventory, _ := other.list(ctx, tree, nil, c, nil)
			releases = append(releases, inventory.Releases...)
		}
		return releases
	}
	return options
}
