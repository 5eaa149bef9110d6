package deploy

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/parsers/terraform/internal/discover"
	"github.com/helmguard/helmguard/release"
)

// Cache keeps what has been parsed and evaluated, by content. The zero Cache is empty.
type Cache struct {
	files     discover.Cache
	summaries memo.Map[string, *[]*Summary]
	// snapshots holds those of the last comparison: in a history, one of its
	// trees is a side of the next.
	snapshots memo.Map[[3]string, *Snapshot]
	units     memo.Map[[2]string, map[string]*discover.Unit]
	opened    int
}

// generation is the number of opened trees after which what they did not use is forgotten.
const generation = 32

// Open finds the Terraform files of a tree. Checkout, which may be nil, holds the installed modules.
func (c *Cache) Open(tree, checkout fs.FS, remotes *remote.Side, options discover.Options) discover.Side {
	if c.opened++; c.opened%generation == 0 {
		c.files.Age()
		c.summaries.Age()
		c.units.Age()
	}
	opened := c.files.Open(tree, checkout, remotes)
	opened.Units = c.units.Get([2]string{opened.ID, remotes.Digest()}, func() map[string]*discover.Unit { return findUnits(opened) })
	return discover.NewSide(opened, options)
}

// AgeSnapshots forgets the snapshots that have not been asked for since the call before.
func (c *Cache) AgeSnapshots() { c.snapshots.Age() }

// Summary is what is kept of an evaluation. It is valid for every tree in which its ReadSet is the same.
type Summary struct {
	ReadSet  discover.ReadSet
	Root     release.Root
	Releases int
	Gaps     []release.Gap
	// Listed is false for a root that neither has a release nor may hide one.
	Listed bool
	// contents is nil until [Cache.SameContents] needs it.
	contents discover.ReadSet
	// versions is nil until [Cache.Bumps] needs it.
	versions *discover.Versions
}

func summarise(snapshot *Snapshot) *Summary {
	root := snapshot.Root
	s := &Summary{
		ReadSet: snapshot.ReadSet, Releases: len(snapshot.Releases), Gaps: slices.Clip(snapshot.Gaps),
		Root: release.Root{Tool: release.Terraform, Name: root.Name(), Path: root.Dir, FoundBy: root.FoundBy, Confidence: root.Confidence()},
	}
	if err := snapshot.Err; err != nil {
		s.Gaps = append(s.Gaps, release.Gap{
			Path:   cmp.Or(err.At.Path, root.Path()),
			Reason: fmt.Sprintf("%s cannot be loaded: %s", root.Name(), err),
		})
	}
	s.Listed = s.Releases > 0 || len(s.Gaps) > 0
	return s
}

// Snapshot evaluates a root, unless this or the last comparison has done so in an equal tree.
func (c *Cache) Snapshot(tree *discover.Tree, root discover.Root) *Snapshot {
	return c.snapshots.Get([3]string{tree.ID, tree.Remotes.Digest(), fmt.Sprint(root)}, func() *Snapshot { return Evaluate(tree, root) })
}

// keptSummaries covers both sides of a change, and a revert of it.
const keptSummaries = 3

// Evaluated returns a summary that is valid for the tree, or nil.
func (c *Cache) Evaluated(tree *discover.Tree, root discover.Root) *Summary {
	known := *c.summariesOf(root)
	if i := slices.IndexFunc(known, func(s *Summary) bool { return s.ReadSet.SameIn(tree) || s.versions.HoldIn(tree) }); i >= 0 {
		return known[i]
	}
	return nil
}

// Remember keeps the summary of a snapshot, and returns it.
func (c *Cache) Remember(snapshot *Snapshot) *Summary {
	s, known := summarise(snapshot), c.summariesOf(snapshot.Root)
	*known = append([]*Summary{s}, (*known)[:min(len(*known), keptSummaries-1)]...)
	return s
}

// SameContents reports whether a root, whose summary is valid for both trees, has the same contents in them.
func (c *Cache) SameContents(known *Summary, root discover.Root, base, head *discover.Tree) bool {
	if known.contents == nil || !known.contents.SameIn(head) {
		known.contents = c.Snapshot(head, root).contentReadSet()
	}
	return known.contents.SameIn(base)
}

// Bumps returns the releases of a root whose remote chart gets another version from a data file, and whether
// the root reads nothing else that differs. The summary is valid for head.
func (c *Cache) Bumps(known *Summary, root discover.Root, base, head *discover.Tree) (releases []release.Location, only bool) {
	if !known.versions.HoldIn(head) {
		known.versions = c.Snapshot(head, root).versionReadSet()
	}
	if !known.versions.HoldIn(base) {
		return nil, false
	}
	return known.versions.Bumped(base, head), true
}

// summariesOf returns the list that is kept for a root, newest first.
func (c *Cache) summariesOf(root discover.Root) *[]*Summary {
	return c.summaries.Get(fmt.Sprint(root), func() *[]*Summary { return new([]*Summary) })
}
