package rules

import (
	"fmt"

	"github.com/helmguard/helmguard/release"
)

var ownerChanged = Rule{
	ID:      "owner-changed",
	Default: release.Error,
	Title:   "A release keeps its identity, but passes to another owner in a way that uninstalls it or fails.",
	judge: func(change *release.Change) *match {
		if change.Handover == nil || change.Before == nil {
			return nil
		}
		summary := fmt.Sprintf("Release %s passes to another owner.", change.Before.Identity)
		if change.After != nil {
			if from, to := owners(change.Before, change.After); from != to {
				summary = fmt.Sprintf("Release %s passes from %s to %s.", change.Before.Identity, from, to)
			}
		}
		return &match{effect: *change.Handover, summary: summary, fields: release.Owner}
	},
}

// owners names both owners by what tells them apart.
func owners(before, after *release.Release) (from, to string) {
	switch {
	case before.Tool != after.Tool:
		return fmt.Sprintf("%s (%s)", before.Owner, before.Tool), fmt.Sprintf("%s (%s)", after.Owner, after.Tool)
	case before.Owner != after.Owner:
		return before.Owner, after.Owner
	case len(before.Via) > 0 && len(after.Via) > 0 && before.Via[len(before.Via)-1] != after.Via[len(after.Via)-1]:
		return before.Via[len(before.Via)-1], after.Via[len(after.Via)-1]
	default:
		return before.Root, after.Root
	}
}
