package check

import (
	"context"
	"io/fs"
	"sync"

	"github.com/helmguard/helmguard/internal/app/config"
	"github.com/helmguard/helmguard/internal/app/gittree"
	"github.com/helmguard/helmguard/parsers/argocd"
	"github.com/helmguard/helmguard/release"
)

type argoTool struct {
	parser            argocd.Parser
	remotes, branches func() []string
}

func newArgoTool(repo *gittree.Repo) *argoTool {
	return &argoTool{
		remotes: sync.OnceValue(repo.RemoteURLs),
		branches: sync.OnceValue(func() []string {
			name, _ := repo.DefaultBranchTips()
			return []string{name}
		}),
	}
}

func (t *argoTool) list(ctx context.Context, tree, _ fs.FS, c *config.Config, fetch release.Fetch) (release.Inventory, error) {
	render, done := newTemplateRenderer(ctx)
	defer done()
	return t.parser.List(tree, t.options(c, fetch, render)), nil
}

func (t *argoTool) compare(ctx context.Context, in *inputs) (release.Comparison, error) {
	render, done := newTemplateRenderer(ctx)
	defer done()
	return t.parser.Compare(in.trees, t.options(in.base, in.request.access.base, render), t.options(in.head, in.request.access.head, render))
}

func (t *argoTool) options(c *config.Config, fetch release.Fetch, render renderFunc) (options argocd.Options) {
	if c.ArgoCD != nil {
		options = *c.ArgoCD
	}
	options.Ignore, options.Fetch, options.Render, options.Remotes, options.LocalBranches = c.Ignored, fetch, render, t.remotes, t.branches
	return options
}
