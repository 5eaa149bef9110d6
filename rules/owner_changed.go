package rules

import (
	"cmp"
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
		return &match{effect: *change.Handover, summary: cmp.Or(change.Handover.Summary, handover(change.Before, change.After)), fields: release.Owner}
	},
}

// handover names both owners by what tells them apart.
func handover(before, after *release.Release) string {
	switch {
	case after == nil:
	case before.Tool != after.Tool && after.Tool != "":
		return fmt.Sprintf("Release %s moves from %s (%s) to %s (%s).", before.Identity, before.Tool.Title(), before.Owner, after.Tool.Title(), after.Owner)
	case before.Owner != after.Owner && before.Tool == release.Terraform:
		return fmt.Sprintf("The address of release %s changes from %s to %s.", before.Identity, before.Owner, after.Owner)
	case before.Owner != after.Owner:
		return fmt.Sprintf("The owner of release %s changes from %s to %s.", before.Identity, before.Owner, after.Owner)
	case before.Root != after.Root:
		return fmt.Sprintf("Release %s moves from root %s to root %s.", before.Identity, before.Root, after.Root)
	}
	return fmt.Sprintf("Release %s gets another owner.", before.Identity)
}
