// Package compare pairs the Helmfile releases of two trees, and states what a sync does about each difference.
package compare

import (
	"io/fs"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/install"
	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/helmfile/internal/deploy"
	"github.com/helmguard/helmguard/parsers/helmfile/internal/render"
	"github.com/helmguard/helmguard/release"
)

// Side is how one tree is evaluated.
type Side struct {
	Evaluator *deploy.Evaluator
	Options   deploy.Options
	// Fetch may be nil.
	Fetch  release.Fetch
	Others *deploy.Others
}

// side is one tree as it is evaluated.
type side struct {
	Side
	*deploy.Repository
	remotes  *remote.Side
	installs *deploy.Installer
	// declaring holds the entries of all roots that may install a release, by its namespace and name.
	declaring map[[2]string][]*deploy.Entry
}

type rootPair = pair.Pair[*deploy.Root]

type comparison struct {
	trees      release.Trees
	base, head *side
	delta      *source.Delta
	charts     *install.Comparer
	roots      []rootPair
	// other maps each root to its partner.
	other map[*deploy.Root]*deploy.Root
	// edits holds the edited values of each list or mapping.
	edits    map[*render.Value]*editedValues
	reported map[[2]string]bool
	// touched is set once the change is seen to feed a release. Until then there is nothing to report, not even a count.
	touched bool
	result  release.Comparison
}

// Trees compares all that two trees deploy.
func Trees(trees release.Trees, base, head Side) release.Comparison {
	session := remote.NewSession(base.Fetch, head.Fetch)
	var c *comparison
	for round := 0; round == 0 || session.Settle(c.remotes(), round-1); round++ {
		c = newComparison(trees, base.evaluate(trees.Base, session.Base), head.evaluate(trees.Head, session.Head))
	}
	for _, p := range c.roots {
		c.compareRoots(p.Before, p.After)
	}
	if !c.touched && !trees.Full {
		return release.Comparison{}
	}
	c.result.Counts = &release.Counts{Base: count(c.base), Head: count(c.head)}
	for _, root := range c.head.Roots {
		if !c.head.IsUnused(root) {
			c.result.Roots = append(c.result.Roots, root.Root)
		}
	}
	c.result.Gaps = slices.DeleteFunc(c.head.Gaps(), func(gap release.Gap) bool { return c.reported[[2]string{gap.Path, gap.Reason}] })
	return c.result
}

func (s Side) evaluate(tree fs.FS, remotes *remote.Side) *side {
	return &side{Side: s, Repository: s.Evaluator.Evaluate(tree, s.Options, remotes), remotes: remotes, installs: deploy.NewInstaller(tree)}
}

func newComparison(trees release.Trees, base, head *side) *comparison {
	delta := source.NewDelta(trees.Base, trees.Head)
	c := &comparison{
		trees: trees, base: base, head: head, delta: delta, charts: install.NewComparer(trees.Base, trees.Head, delta),
		other: map[*deploy.Root]*deploy.Root{}, edits: map[*render.Value]*editedValues{}, reported: map[[2]string]bool{},
	}
	c.roots = pairRoots(base.Roots, head.Roots)
	for _, p := range c.roots {
		if p.Before != nil && p.After != nil {
			c.other[p.Before], c.other[p.After] = p.After, p.Before
		}
	}
	return c
}

func count(s *side) (releases int) {
	for _, root := range s.Roots {
		if !s.IsUnused(root) {
			releases += len(root.Releases())
		}
	}
	return releases
}

// remotes pairs the sources of both sides. The change needs those of each root that it touches.
func (c *comparison) remotes() (pairs []remote.Pair) {
	for _, roots := range c.roots {
		var before, after []*remote.Content
		if roots.Before != nil {
			before = roots.Before.Remotes
		}
		if roots.After != nil {
			after = roots.After.Remotes
		}
		if len(before)+len(after) > 0 {
			pairs = append(pairs, remote.Pairs(before, after, c.editedFile(roots.Before, roots.After) != "")...)
		}
	}
	return pairs
}

// editedFile returns a changed file that one of the roots reads, or "". A root may be nil.
func (c *comparison) editedFile(roots ...*deploy.Root) string {
	for _, root := range roots {
		if root == nil {
			continue
		}
		for _, name := range c.delta.Changed() {
			if i, _ := slices.BinarySearch(root.Paths, name); i < len(root.Paths) && source.Under(root.Paths[i], name) {
				return name
			}
		}
	}
	return ""
}

// compareRoots takes nil for a root that is new or gone.
func (c *comparison) compareRoots(was, is *deploy.Root) {
	if was != nil && c.base.IsUnused(was) || was == nil && c.head.IsUnused(is) {
		return
	}
	if was == is {
		// It reads nothing that has changed, and only its charts and their values may have.
		for _, e := range is.Releases() {
			c.addUpdate(e, e, sameIdentity)
		}
		return
	}
	c.touched = c.touched || was == nil || is == nil || c.editedFile(was, is) != "" || !slices.Equal(was.Paths, is.Paths)
	if c.isComparable(was, is) {
		c.reportUnread(was, is)
		newDiff(c, was, is).run()
	}
}

func (c *comparison) model(s *side, e *deploy.Entry) *release.Release {
	model, install := e.Model(), s.installs.Of(e)
	model.Install, model.Files = &install.Install, slices.Concat(e.Root.Paths, install.Paths)
	if install.ChartPath != "" {
		model.Files = append(model.Files, install.ChartPath)
	}
	model.Custody = release.Custody{
		Adopts: true, TakesObjects: e.TakesOwnership(), ToTakeObjects: "Set `takeOwnership: true` on the entry.",
		ToForget: "Delete the entry, and do not set `installed: false`: Helmfile then leaves the release running.",
	}
	return &model
}

// add states a change, unless its release is another tool's.
func (c *comparison) add(change release.Change, before, after *deploy.Entry) {
	c.touched = true
	if before != nil {
		change.Before = c.model(c.base, before)
	}
	if after != nil {
		change.After = c.model(c.head, after)
	}
	if c.keepBesideOthers(&change, before, after) {
		c.result.Changes = append(c.result.Changes, change)
	}
}
