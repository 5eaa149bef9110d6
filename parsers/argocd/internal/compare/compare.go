// Package compare pairs the Argo CD releases of two trees, and states what Argo CD does about each difference.
package compare

import (
	"slices"

	"github.com/helmguard/helmguard/internal/shared/cause"
	"github.com/helmguard/helmguard/internal/shared/install"
	"github.com/helmguard/helmguard/internal/shared/memo"
	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/internal/shared/parallel"
	"github.com/helmguard/helmguard/internal/shared/remote"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/argocd/internal/deploy"
	"github.com/helmguard/helmguard/release"
)

// comparison holds what the installations of one comparison share.
type comparison struct {
	trees      release.Trees
	base, head *deploy.Repository
	lines      *cause.Finder
	installs   *install.Comparer
	// matters tells whether the change of a file may affect any object.
	matters func(path string) bool
	// probes holds head with one line marked.
	probes map[release.Location]*deploy.Repository
	// ancestors holds the diffs from the commits before base, by their ids.
	ancestors  memo.Map[string, []*diff]
	lineCounts memo.Map[[2]string, map[string]int]
	scalars    memo.Map[*deploy.Release, map[string]int]
	reported   map[[2]string]bool
	// readFolders holds those that head renders.
	readFolders map[string]bool
	result      release.Comparison
}

// Side is how one tree is evaluated.
type Side struct {
	Evaluator *deploy.Evaluator
	Options   deploy.Options
	// Fetch may be nil.
	Fetch release.Fetch
}

func newComparison(trees release.Trees, base, head *deploy.Repository, matters func(string) bool) *comparison {
	delta := source.NewDelta(trees.Base, trees.Head)
	return &comparison{
		trees: trees, base: base, head: head, matters: matters,
		lines: cause.NewFinder(delta, trees.Head, syntax), installs: install.NewComparer(trees.Base, trees.Head, delta),
		probes: map[release.Location]*deploy.Repository{}, reported: map[[2]string]bool{},
	}
}

// Trees compares all that two trees deploy. Matters tells which changed files may affect what cannot be read.
func Trees(trees release.Trees, base, head Side, matters func(path string) bool) release.Comparison {
	c := newComparison(trees, base.Evaluator.Open(trees.Base, base.Options), head.Evaluator.Open(trees.Head, head.Options), matters)
	repos, facts := []*deploy.Repository{c.base, c.head}, make([]deploy.Facts, 2)
	parallel.Each(2, func(i int) { facts[i] = repos[i].Facts() })
	session := remote.NewSession(base.Fetch, head.Fetch)
	var diffs []*diff
	for round := 0; round == 0 || session.Settle(remotesOf(diffs), round-1); round++ {
		parallel.Each(2, func(i int) { repos[i].Evaluate(facts[0].With(facts[1]), []*remote.Side{session.Base, session.Head}[i]) })
		diffs = c.installations(c.base.Roots, c.head.Roots)
	}
	c.result.Counts = &release.Counts{Base: count(c.base), Head: count(c.head)}
	for _, d := range diffs {
		d.run()
		d.useAncestor()
		d.reportUnread()
		c.result.Changes, c.result.Updates = append(c.result.Changes, d.changes...), append(c.result.Updates, d.updates...)
		c.result.DeletedNamespaces = append(c.result.DeletedNamespaces, d.deletedNamespaces()...)
	}
	c.reportFailures(diffs)
	c.noteDormant()
	for _, root := range c.head.Roots {
		c.result.Roots = append(c.result.Roots, root.Model())
	}
	for _, repo := range repos {
		copied, sensitive := repo.Secrets()
		c.result.Secrets, c.result.Sensitive = append(c.result.Secrets, copied...), append(c.result.Sensitive, sensitive...)
	}
	return c.result
}

func count(repo *deploy.Repository) (releases int) {
	for _, root := range repo.Roots {
		releases += len(slices.DeleteFunc(root.Releases(), func(r *deploy.Release) bool { return r.OnlyArgoCD }))
	}
	return releases
}

// remotesOf pairs the sources of both sides. The change needs those of each owner that it touches.
func remotesOf(diffs []*diff) (pairs []remote.Pair) {
	for _, d := range diffs {
		for _, owners := range d.owners {
			pairs = append(pairs, remote.Pairs(contentsOf(owners.Before), contentsOf(owners.After), d.isTouched(owners.Before, owners.After))...)
		}
	}
	return pairs
}

// contentsOf returns each source of an owner once. The owner may be nil.
func contentsOf(owner *deploy.Owner) (contents []*remote.Content) {
	seen := map[remote.Use]bool{}
	for i := 0; owner != nil && i < len(owner.Outputs); i++ {
		for _, content := range owner.Outputs[i].Remotes {
			if !seen[content.Use] {
				seen[content.Use], contents = true, append(contents, content)
			}
		}
	}
	return contents
}

// noteDormant notes the moves in the files that no root applies.
func (c *comparison) noteDormant() {
	edited := func(roots []*deploy.Root) []*deploy.Root {
		roots = slices.DeleteFunc(slices.Clone(roots), func(root *deploy.Root) bool { return !root.Reads(c.lines.Changed()) })
		for _, root := range roots {
			root.Follow()
		}
		return roots
	}
	for _, p := range pair.Match(edited(c.base.Dormant), edited(c.head.Dormant), sameRootName) {
		if p.Before == nil || p.After == nil {
			continue
		}
		d := c.newDiff("", []pair.Pair[*deploy.Root]{p})
		d.run()
		for _, change := range d.changes {
			if move := change.Move; move != nil {
				note := &release.Effect{
					Outcome: release.NoOutcome, Harmless: true, Summary: move.Summary, Cause: move.Cause,
					Detail: "No root applies this file, so nothing is known to be deployed from it.",
					Remedy: "If it is applied in another way, list it under `argocd.roots` in .helmguard.yaml.",
				}
				c.result.Changes = append(c.result.Changes, release.Change{
					Before: change.Before, After: change.After, PairedBy: change.PairedBy, Differs: change.Differs, Causes: change.Causes, Move: note,
				})
			}
		}
	}
}
