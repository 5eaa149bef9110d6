package check

import (
	"cmp"
	"context"
	"slices"

	"github.com/helmguard/helmguard/internal/app/config"
	"github.com/helmguard/helmguard/internal/app/gittree"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/release"
)

// List returns what a tree deploys. A nil configuration means the tree's own.
func (c *Checker) List(ctx context.Context, tree *gittree.Tree, settings *config.Config) (_ *release.Inventory, err error) {
	defer func() { err = c.overridingError(ctx, err) }()
	if settings == nil {
		if settings, err = config.Load(tree); err != nil {
			return nil, err
		}
	}
	fetch := c.accessOf(ctx, &Request{Base: Side{Tree: tree}, Config: settings}).base
	var all release.Inventory
	for _, t := range c.tools {
		one, err := withRecover(func() (release.Inventory, error) { return t.list(ctx, tree, c.repo.Checkout(), settings, fetch) })
		if err != nil {
			return nil, err
		}
		all.Releases = append(all.Releases, one.Releases...)
		all.Roots = append(all.Roots, one.Roots...)
		all.Gaps = append(all.Gaps, one.Gaps...)
		all.Unreached = append(all.Unreached, one.Unreached...)
		all.Secrets = append(all.Secrets, one.Secrets...)
	}
	secrets := newRedactor(all.Secrets)
	shown := &release.Inventory{
		Secrets:   all.Secrets,
		Roots:     secrets.roots(all.Roots),
		Gaps:      secrets.gaps(append(all.Gaps, currentGaps(tree.Absent(), source.ErrAbsent.Error())...), settings),
		Unreached: secrets.gaps(all.Unreached, settings),
	}
	for i := range all.Releases {
		if r := &all.Releases[i]; !settings.Ignored(r.Declared.Path) {
			shown.Releases = append(shown.Releases, *secrets.release(r))
		}
	}
	slices.SortStableFunc(shown.Releases, func(a, b release.Release) int {
		return cmp.Or(cmp.Compare(a.Tool, b.Tool), cmp.Compare(a.Root, b.Root), compareReleases(&a, &b))
	})
	return shown, nil
}
