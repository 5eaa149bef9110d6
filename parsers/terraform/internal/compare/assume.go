package compare

import (
	"cmp"
	"fmt"
	"iter"
	"path"
	"slices"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/parsers/terraform/internal/addr"
	"github.com/helmguard/helmguard/parsers/terraform/internal/config"
	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/parsers/terraform/internal/eval"
	"github.com/helmguard/helmguard/release"
)

// Some files feed a release only under an assumption: that an unknown path is
// theirs, or that they are passed with -var-file. Both sides are then evaluated
// under it, so that only an edit which would move a release is reported.

// maxAssumptions bounds the further evaluations for one root.
const maxAssumptions = 64

// harmfulChanges compares two snapshots apart from all others. It keeps the changes that are harmful.
func (c *comparison) harmfulChanges(base, head *deploy.Snapshot, delta *source.Delta) release.Comparison {
	diff := &rootDiff{Base: base, Head: head, Delta: delta, Standalone: true}
	changes := releaseChanges([]*rootDiff{diff}, func() []*deploy.Snapshot { return nil })
	found := diff.compareCalls().Comparison
	found.Changes = slices.DeleteFunc(append(changes, found.Changes...), func(change release.Change) bool {
		return change.Before == nil || firstHarm(&change) == nil
	})
	c.addSecrets(diff)
	return found
}

// addUnknownPaths follows each changed file that a path with unknown parts could be.
func (c *comparison) addUnknownPaths(diff *rootDiff) {
	if diff.plan != nil || !diff.Base.Exists() || !diff.Head.Exists() || len(diff.Head.Paths) == 0 {
		return
	}
	// A block that already has a finding gets none that rests on an assumption.
	covered := map[string]bool{}
	for _, change := range c.result.Changes {
		if change.Before != nil && change.Before.Root == diff.Base.Root.Name() {
			covered[blockOf(change.Before)] = true
		}
	}
	for name, assumption := range c.assumptions(diff, diff.Head.Paths) {
		c.addAssumed(diff, name, assumption, covered)
	}
}

// assumptions yields each changed file that one of the paths could be, and when it is.
func (c *comparison) assumptions(diff *rootDiff, paths []eval.UnknownPath) iter.Seq2[string, eval.Assumption] {
	return func(yield func(string, eval.Assumption) bool) {
		tried := map[string]bool{}
		for _, unknown := range paths {
			assume := unknown.Matcher()
			for _, name := range c.delta.Changed() {
				assumption, fits := assume(name)
				if !fits || tried[assumption.Clause] || config.IsConfig(path.Base(name)) {
					continue
				}
				if tried[assumption.Clause] = true; len(tried) > maxAssumptions {
					c.addFile(name, fmt.Sprintf("It is one of more than %d changed files that a path in %s could be.", maxAssumptions, diff.Head.Root.Name()), passPlan)
					return
				}
				if !yield(name, assumption) {
					return
				}
			}
		}
	}
}

// withAssumedUpdates adds the upgrades by each edited file of values that a path with unknown parts could be.
func (c *comparison) withAssumedUpdates(diff *rootDiff, updates []release.Update) []release.Update {
	if len(diff.staying) == 0 || !diff.Base.Exists() {
		return updates
	}
	stays := map[string]bool{}
	for _, p := range diff.staying {
		stays[p.After.Owner] = !p.After.keeps("values")
	}
	paths := slices.DeleteFunc(slices.Clone(diff.Head.Contents().Paths), eval.UnknownPath.Open)
	for name, assumption := range c.assumptions(diff, paths) {
		if source.ID(c.trees.Base, name) == "" || source.ID(c.trees.Head, name) == "" {
			// One side cannot be applied under this assumption.
			continue
		}
		assumed := &rootDiff{Base: diff.Base.Assuming(assumption), Head: diff.Head.Assuming(assumption), Delta: diff.Delta, Standalone: true}
		releaseChanges([]*rootDiff{assumed}, func() []*deploy.Snapshot { return nil })
		for _, update := range c.updates(assumed) {
			// A release that reads the file in any case has its update already.
			reads := func(other release.Update) bool {
				return other.After.Owner == update.After.Owner && slices.Contains(other.After.Files, name)
			}
			if stays[update.After.Owner] && reads(update) && !slices.ContainsFunc(updates, reads) {
				update.Assumes = assumption.Clause
				updates = append(updates, update)
			}
		}
		c.addSecrets(assumed)
	}
	return updates
}

func blockOf(r *release.Release) string {
	address, _ := addr.Parse(r.Owner)
	return address.Blocks().String()
}

func (c *comparison) addAssumed(diff *rootDiff, name string, assumption eval.Assumption, covered map[string]bool) {
	base, head := diff.Base.Assuming(assumption), diff.Head.Assuming(assumption)
	if err := cmp.Or(base.Err, head.Err); err != nil {
		c.addUnloadable(diff, name, err)
		return
	}
	found := c.harmfulChanges(base, head, diff.Delta)
	if base.LacksAssumedFile() {
		// Base could not be applied under this assumption, as for a workspace whose file is new.
		return
	}
	changes := found.Changes
	found.Changes = nil
	for _, change := range changes {
		harm := firstHarm(&change)
		// Two paths may lead to one edit, as a fileset and a file of each of its names do.
		key := reportKey{harm.Cause, change.Before.Root + " " + change.Before.String()}
		if !covered[blockOf(change.Before)] && !c.reported[key] {
			c.reported[key] = true
			found.Changes = append(found.Changes, release.Change{
				Before: change.Before, After: change.After, PairedBy: change.PairedBy, Causes: change.Causes,
				Unresolved: (change.Differs | change.Unresolved) & release.IdentityFields,
				Doubt: &release.Effect{
					Outcome: release.UnknownOutcome, Cause: harm.Cause, Pruned: harm.Pruned,
					Detail: fmt.Sprintf("It reads %s where %s. %s", name, assumption.Clause, harm.Detail),
					Remedy: "Restore the file, or pass a plan with --terraform-plan to settle it.",
				},
			})
		}
	}
	c.add(found)
}
