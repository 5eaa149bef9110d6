// Package compare pairs the releases of base and head, and states what an apply
// does to each.
package compare

import (
	"fmt"
	"path"
	"slices"
	"sync"

	"github.com/helmguard/helmguard/internal/shared/install"
	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/parsers/terraform/internal/discover"
	"github.com/helmguard/helmguard/release"
)

// Trees states what the change from base to head does to each release. The error
// is for a plan that fits no root, or several.
func Trees(cache *deploy.Cache, trees release.Trees, base, head discover.Options, plans []Plan) (release.Comparison, error) {
	session, delta := remote.NewSession(base.Fetch, head.Fetch), source.NewDelta(trees.Base, trees.Head)
	editsData := sync.OnceValue(func() bool {
		return slices.ContainsFunc(delta.Changed(), func(name string) bool { return !config.IsConfig(path.Base(name)) })
	})
	for round := 0; ; round++ {
		c := &comparison{
			cache: cache, trees: trees, options: base, delta: delta, editsData: editsData,
			base: cache.Open(trees.Base, trees.Checkout, session.Base, base), head: cache.Open(trees.Head, trees.Checkout, session.Head, head),
			full: trees.Full || len(plans) > 0, planned: map[*rootDiff]Plan{}, reported: map[reportKey]bool{},
		}
		if result, err := c.run(plans); err != nil || !session.Settle(c.remotes, round) {
			return result, err
		}
	}
}

// run compares the trees with the remote modules that are read so far.
func (c *comparison) run(plans []Plan) (release.Comparison, error) {
	c.addStacks()
	if len(plans) == 0 && c.base.Empty() && c.head.Empty() && len(c.head.Configured) == 0 {
		return c.result, nil
	}
	others := c.diffNamespaceRoots()
	if !c.full && discover.Untouched(c.base, c.head) {
		c.addNamespaces(others)
		return c.result, nil
	}
	c.installs = install.NewComparer(c.trees.Base, c.trees.Head, c.delta)
	c.cache.AgeSnapshots()
	if c.full {
		// Ageing twice forgets them all.
		c.cache.AgeSnapshots()
	}
	diffs := append(c.diffRoots(), others...)
	for _, plan := range plans {
		var err error
		if diffs, err = c.assignPlan(plan, diffs); err != nil {
			return release.Comparison{}, err
		}
	}
	// A plan may show releases where the text has none.
	others = slices.DeleteFunc(others, func(diff *rootDiff) bool { return c.planned[diff].Plan != nil })
	c.addNamespaces(others)
	return c.compareRoots(slices.DeleteFunc(diffs, func(diff *rootDiff) bool { return slices.Contains(others, diff) })), nil
}

// comparison holds the state of one call of [Trees].
type comparison struct {
	cache                *deploy.Cache
	trees                release.Trees
	options              discover.Options
	base, head           discover.Side
	delta                *source.Delta
	installs             *install.Comparer
	full                 bool
	baseRoots, headRoots []discover.Root
	// editsData reports whether a file other than configuration has changed.
	editsData func() bool

	result release.Comparison
	counts release.Counts
	// unchanged holds the roots that read the same in both trees.
	unchanged []discover.Root
	planned   map[*rootDiff]Plan
	reported  map[reportKey]bool
	// remotes holds the remote modules of the roots that were compared.
	remotes []remote.Pair
}

// diffRoots evaluates both sides of each root that may have changed.
func (c *comparison) diffRoots() []*rootDiff {
	roots := discover.Roots(c.base, c.head)
	c.baseRoots, c.headRoots = roots[0], roots[1]
	inBase, skipped := map[string]bool{}, map[string]bool{}
	for _, root := range c.baseRoots {
		inBase[fmt.Sprint(root)] = true
	}
	var before, after []*deploy.Snapshot
	for _, root := range c.headRoots {
		known := c.cache.Evaluated(c.head.Tree, root)
		if known == nil || c.full {
			known = c.cache.Remember(c.cache.Snapshot(c.head.Tree, root))
		}
		c.addRoot(known)
		if !c.full && inBase[fmt.Sprint(root)] && (c.readsSame(known, root) || c.onlyBumps(known, root)) {
			c.unchanged, skipped[root.Name()] = append(c.unchanged, root), true
			c.counts.Base += known.Releases
			continue
		}
		after = append(after, c.cache.Snapshot(c.head.Tree, root))
	}
	for _, root := range c.baseRoots {
		if !skipped[root.Name()] {
			before = append(before, c.cache.Snapshot(c.base.Tree, root))
			c.counts.Base += c.cache.Remember(before[len(before)-1]).Releases
		}
	}
	return pairRoots(before, after, c.delta)
}

// readsSame reports whether the change leaves the identities, the charts, the values and the objects of a root alone.
func (c *comparison) readsSame(known *deploy.Summary, root discover.Root) bool {
	if !known.ReadSet.SameIn(c.base.Tree) || !known.ReadSet.SameIn(c.head.Tree) {
		return false
	}
	if known.Releases == 0 || !c.head.ReadsState(root) && !c.editsData() {
		return true
	}
	return c.cache.SameContents(known, root, c.base.Tree, c.head.Tree)
}

// onlyBumps reports whether the change only gives a root other versions of charts that are not pulled, and counts those.
func (c *comparison) onlyBumps(known *deploy.Summary, root discover.Root) bool {
	if c.trees.PullsCharts || known.Releases == 0 || !c.editsData() {
		return false
	}
	bumped, only := c.cache.Bumps(known, root, c.base.Tree, c.head.Tree)
	for _, declared := range bumped {
		if key := (reportKey{at: declared}); c.trees.WantUpdates && !c.reported[key] {
			c.reported[key] = true
			c.result.SkippedUpdates++
		}
	}
	return only
}

// diffNamespaceRoots evaluates both sides of each root that has no release, and whose Namespaces may have changed.
func (c *comparison) diffNamespaceRoots() []*rootDiff {
	dirs := slices.DeleteFunc(discover.NamespaceDirs(c.base, c.head), func(dir string) bool {
		return !c.full && discover.SameInputs(c.base, c.head, dir)
	})
	roots := discover.NamespaceRoots(dirs, c.base, c.head)
	var before, after []*deploy.Snapshot
	unchanged := map[string]bool{}
	for _, root := range roots[1] {
		known := c.cache.Evaluated(c.head.Tree, root)
		if known == nil || c.full || !known.ReadSet.SameIn(c.base.Tree) {
			after = append(after, deploy.Evaluate(c.head.Tree, root))
			c.cache.Remember(after[len(after)-1])
		} else {
			unchanged[root.Name()] = true
		}
	}
	for _, root := range roots[0] {
		if !unchanged[root.Name()] {
			before = append(before, deploy.Evaluate(c.base.Tree, root))
		}
	}
	return pairRoots(before, after, c.delta)
}

// addNamespaces adds the Namespaces that roots without a release delete. Nothing else is reported of those.
func (c *comparison) addNamespaces(diffs []*rootDiff) {
	for _, diff := range diffs {
		if diff.Base.Err != nil || diff.newError() != nil {
			continue
		}
		if deleted := diff.deletedNamespaces(); deleted != nil {
			c.result.DeletedNamespaces = append(c.result.DeletedNamespaces, deleted...)
			c.addSecrets(diff)
		}
	}
}

func (c *comparison) addRoot(known *deploy.Summary) {
	c.counts.Head += known.Releases
	if known.Listed {
		c.result.Roots = append(c.result.Roots, known.Root)
		c.result.Gaps = append(c.result.Gaps, known.Gaps...)
	}
}

// compareRoots completes the result. Roots that cannot be compared are reported, and left out of the pairing.
func (c *comparison) compareRoots(diffs []*rootDiff) release.Comparison {
	if len(diffs) > 0 {
		c.result.Counts = &c.counts
	}
	diffs = slices.DeleteFunc(diffs, func(diff *rootDiff) bool {
		diff.readContents()
		return !c.canCompare(diff)
	})
	c.result.Changes = releaseChanges(diffs, func() (others []*deploy.Snapshot) {
		for _, root := range c.unchanged {
			others = append(others, c.cache.Snapshot(c.head.Tree, root))
		}
		return others
	})
	for _, diff := range diffs {
		calls := diff.compareCalls()
		c.add(calls.Comparison)
		c.remotes = append(c.remotes, calls.remotes...)
		c.add(release.Comparison{Unread: diff.unlisted})
		c.addEncrypted(diff)
		c.addUnknownPaths(diff)
		c.result.DeletedNamespaces = append(c.result.DeletedNamespaces, diff.deletedNamespaces()...)
		if c.trees.WantUpdates {
			c.result.Updates = append(c.result.Updates, c.withAssumedUpdates(diff, c.updates(diff))...)
		}
		c.addSecrets(diff)
	}
	for _, diff := range diffs {
		c.addSwitchedOff(diff)
	}
	if len(c.planned) == 0 {
		c.addVarFiles(diffs)
	}
	c.reportErroredPlans()
	slices.Sort(c.result.Secrets)
	c.result.Secrets = slices.Compact(c.result.Secrets)
	c.result.Gaps = discover.SortedGaps(slices.Concat(c.result.Gaps, c.head.AbsentRoots()))
	return c.result
}

// add takes what no other root, environment or instance has reported.
func (c *comparison) add(found release.Comparison) {
	c.result.Changes = append(c.result.Changes, found.Changes...)
	for _, problem := range found.Blind {
		if key := (reportKey{problem.Location, problem.Message}); !c.reported[key] {
			c.reported[key], c.result.Blind = true, append(c.result.Blind, problem)
		}
	}
	for _, edit := range found.Unread {
		if key := (reportKey{edit.Location, edit.Edit + edit.Limit}); !c.reported[key] {
			c.reported[key], c.result.Unread = true, append(c.result.Unread, edit)
		}
	}
}

type reportKey struct {
	at   release.Location
	text string
}

func (c *comparison) addSecrets(diff *rootDiff) {
	c.result.Secrets = append(append(c.result.Secrets, diff.Base.Secrets...), diff.Head.Secrets...)
	c.result.Sensitive = append(append(c.result.Sensitive, diff.Base.Sensitive...), diff.Head.Sensitive...)
	if diff.plan != nil {
		c.result.Secrets = append(c.result.Secrets, diff.plan.secrets...)
	}
}
