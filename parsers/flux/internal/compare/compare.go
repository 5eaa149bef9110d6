// Package compare pairs the Flux releases of two trees, and states what Flux
// does about each difference.
package compare

import (
	"slices"
	"sync"

	"github.com/helmguard/helmguard/internal/shared/install"
	"github.com/helmguard/helmguard/internal/shared/kustomize"
	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/internal/shared/parallel"
	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/parsers/flux/internal/deploy"
	"github.com/helmguard/helmguard/parsers/flux/internal/shortcut"
	"github.com/helmguard/helmguard/release"
)

// comparison holds what the clusters of one comparison share.
type comparison struct {
	trees      release.Trees
	shortcut   *shortcut.Change
	base, head *deploy.Repository
	causes     *causeFinder
	installs   *install.Comparer
	// ancestors holds the commits before base that were opened, by their ids.
	ancestors memo.Map[string, *deploy.Repository]
	// ancestorCauses lets the clusters share their line diffs, and the bounds on probes.
	ancestorCauses memo.Map[string, *causeFinder]
	reported       map[reported]bool
	// settingsReported holds the appliers whose settings for unread content were
	// reported as changed.
	settingsReported map[*deploy.Applier]bool
	// failureReported holds the reasons for which a source was reported as not fetched, by its applier.
	failureReported map[fetchFailure]bool
	// reached holds the files that a build of either side reads.
	reached func() map[string]bool
	result  release.Comparison
}

// Side is how one tree is evaluated.
type Side struct {
	Evaluator *deploy.Evaluator
	Options   deploy.Options
	// Fetch may be nil.
	Fetch release.Fetch
}

// Trees compares all that two trees deploy. The shortcut tells which changed files
// matter to what cannot be built.
func Trees(trees release.Trees, base, head Side, change *shortcut.Change) release.Comparison {
	c := &comparison{
		trees: trees, shortcut: change, causes: newCauseFinder(trees.Base, trees.Head),
		reported: map[reported]bool{}, settingsReported: map[*deploy.Applier]bool{}, failureReported: map[fetchFailure]bool{},
	}
	c.installs = install.NewComparer(trees.Base, trees.Head, c.causes.Delta)
	// A build that reads a changed file is needed in complete form, so an identity build would be wasted.
	base.Options.NeedsCompleteBuild = func(plan *kustomize.Kustomization) bool { return plan.ReadsAny(c.causes.Differs) }
	head.Options.NeedsCompleteBuild = base.Options.NeedsCompleteBuild
	session := remote.NewSession(base.Fetch, head.Fetch)
	base.Options.Remotes, head.Options.Remotes = session.Base, session.Head
	diffs := c.evaluate(base, head)
	for round := 0; session.Settle(remotesOf(diffs), round); round++ {
		diffs = c.evaluate(base, head)
	}
	c.result.Counts = &release.Counts{}
	var atNextTag []*clusterDiff
	for _, d := range diffs {
		d.run()
		if later := d.addWaiting(); later != nil {
			atNextTag = append(atNextTag, later)
		}
	}
	c.reached = sync.OnceValue(func() map[string]bool { return reachedFiles(slices.Concat(diffs, atNextTag), true) })
	for _, d := range diffs {
		c.useAncestor(d)
		d.reportUnreadInputs()
		d.reportUnfetched()
		d.reportUnrendered()
	}
	c.pairAcrossRoots(diffs)
	c.pairAcrossBases(diffs)
	c.collect(diffs)
	c.reportFailures(diffs)
	c.noteUnreached()
	c.reportUnparsed()
	c.result.Gaps = append(c.result.Gaps, c.head.Gaps...)
	return c.result
}

// evaluate builds both sides with the sources that are read so far.
func (c *comparison) evaluate(base, head Side) (diffs []*clusterDiff) {
	parallel.Each(2, func(i int) {
		if i == 0 {
			c.base = base.Evaluator.Evaluate(c.trees.Base, base.Options)
		} else {
			c.head = head.Evaluator.Evaluate(c.trees.Head, head.Options)
		}
	})
	for _, p := range pairClusters(c.base, c.head) {
		diffs = append(diffs, newClusterDiff(c, p.Before, p.After, c.causes))
	}
	return diffs
}

// collect gathers the changes of all clusters. A release that only passes to a
// root which is found in another way has not been removed.
func (c *comparison) collect(diffs []*clusterDiff) {
	type document struct{ path, name string }
	arrived, added := map[document]*clusterDiff{}, map[string]*clusterDiff{}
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
				if to = added[r.ID.String()]; to != nil && to != d && d.base.Root.Kind == deploy.Loose {
					continue
				}
			}
			c.result.Changes = append(c.result.Changes, change.Change)
		}
		for _, u := range d.updates {
			c.result.Updates = append(c.result.Updates, *u.Update)
		}
		c.result.DeletedNamespaces = append(c.result.DeletedNamespaces, d.deletedNamespaces()...)
		c.result.Secrets = append(c.result.Secrets, d.secrets...)
		if d.base != nil {
			c.result.Counts.Base += len(d.base.Releases)
			c.result.Secrets = append(c.result.Secrets, d.base.Secrets...)
			c.result.Sensitive = append(c.result.Sensitive, d.base.Sensitive()...)
		}
		if d.head != nil {
			c.result.Counts.Head += len(d.head.Releases)
			c.result.Secrets = append(c.result.Secrets, d.head.Secrets...)
			c.result.Sensitive = append(c.result.Sensitive, d.head.Sensitive()...)
			c.result.Roots = append(c.result.Roots, d.head.Root.Model())
			c.result.Gaps = append(c.result.Gaps, d.head.Gaps...)
		}
	}
}
