package compare

import (
	"cmp"
	"slices"

	"github.com/helmguard/helmguard/parsers/terraform/internal/deploy"
	"github.com/helmguard/helmguard/release"
)

// addSwitchedOff judges the releases that a root leaves off by default, and that a
// pipeline or a workspace may turn on. A line that has a finding already gets no second one.
func (c *comparison) addSwitchedOff(diff *rootDiff) {
	base := diff.Base.SwitchedOn
	if base == nil || diff.plan != nil || !diff.Head.Exists() || diff.Head.Root.Example {
		return
	}
	covered, releases := causesOf(c.result), byOwner(base)
	for _, change := range c.harmfulChanges(base, cmp.Or(diff.Head.SwitchedOn, diff.Head), diff.Delta).Changes {
		before, harm := releases[change.Before.Owner], cmp.Or(change.Move, change.Handover)
		if !isSwitched(before) || harm == nil || slices.Contains(covered, harm.Cause) {
			continue
		}
		harm.Assumes = before.Instance.Switch + " is set outside the repository, and turns the release on"
		c.result.Changes = append(c.result.Changes, release.Change{
			Before: change.Before, After: change.After, PairedBy: change.PairedBy, Differs: change.Differs, Unresolved: change.Unresolved,
			Causes: change.Causes, Move: change.Move, Handover: change.Handover,
		})
	}
}

func isSwitched(r *deploy.Release) bool { return r != nil && r.Instance.Switch != "" }
