// Package compare pairs the Flux releases of two trees, and states what Flux
// does about each difference.
package compare

import (
	"io/fs"
	"sync"

	"github.com/helmguard/helmguard/internal/source"
	"github.com/helmguard/helmguard/parsers/flux/internal/build"
	"github.com/helmguard/helmguard/parsers/flux/internal/cluster"
	"github.com/helmguard/helmguard/parsers/flux/internal/locate"
	"github.com/helmguard/helmguard/release"
)

// comparer holds what the clusters of one comparison share.
type comparer struct {
	loader     *cluster.Loader
	trees      release.Trees
	base, head *cluster.Fleet
	locator    func() *locate.Locator
	ancestors  func() []*ancestor
	result     release.Comparison
}

// Trees compares all that two trees deploy.
func Trees(loader *cluster.Loader, trees release.Trees, base, head cluster.Options) release.Comparison {
	c := &comparer{loader: loader, trees: trees, locator: lazyLocator(trees.Base, trees.Head)}
	changed := map[string]bool{}
	for _, name := range source.Changed(trees.Base, trees.Head) {
		changed[name] = true
	}
	// A build that reads a changed file has to be verified, so a sketch would be wasted.
	base.Thorough = func(plan *build.Layer) bool { return plan.ReadsAny(func(name string) bool { return changed[name] }) }
	head.Thorough = base.Thorough
	build.Each(2, func(i int) {
		if i == 0 {
			c.base = loader.Load(trees.Base, base)
		} else {
			c.head = loader.Load(trees.Head, head)
		}
	})
	c.ancestors = sync.OnceValue(func() []*ancestor { return listAncestors(loader, trees, base) })
	pairs := pairClusters(c.base, c.head)
	c.result.Counts = &release.Counts{}
	var diffs []*diff
	for _, p := range pairs {
		d := newDiff(c, p.Before, p.After, c.locator)
		d.run()
		c.lookBack(d)
		diffs = append(diffs, d)
	}
	c.pairStrays(diffs)
	c.collect(diffs)
	c.reportFailures(diffs)
	c.noteUnreached(diffs)
	c.result.Gaps = append(c.result.Gaps, c.head.Gaps...)
	return c.result
}

func lazyLocator(base, head fs.FS) func() *locate.Locator {
	return sync.OnceValue(func() *locate.Locator { return locate.New(base, head) })
}

// collect gathers the changes of all clusters. A release that only passes to a
// root which is found in another way has not been removed.
func (c *comparer) collect(diffs []*diff) {
	type document struct{ path, name string }
	arrived, added := map[document]*diff{}, map[string]*diff{}
	for _, d := range diffs {
		for _, change := range d.changes {
			if change.before == nil {
				arrived[document{change.after.Path, change.after.Name}], added[change.after.ID.String()] = d, d
			}
		}
	}
	for _, d := range diffs {
		for _, change := range d.changes {
			if r := change.before; change.after == nil {
				to := arrived[document{r.Path, r.Name}]
				if to != nil && to != d && d.head == nil {
					continue
				}
				if to = added[r.ID.String()]; to != nil && to != d && d.base.Root.Kind == cluster.Loose {
					continue
				}
			}
			c.result.Changes = append(c.result.Changes, change.Change)
		}
		c.result.Secrets = append(c.result.Secrets, d.secrets...)
		if d.base != nil {
			c.result.Counts.Base += len(d.base.Releases)
			c.result.Secrets = append(c.result.Secrets, d.base.Secrets...)
		}
		if d.head != nil {
			c.result.Counts.Head += len(d.head.Releases)
			c.result.Secrets = append(c.result.Secrets, d.head.Secrets...)
			c.result.Roots = append(c.result.Roots, d.head.Root.Describe())
			c.result.Gaps = append(c.result.Gaps, d.head.Gaps...)
		}
	}
}
