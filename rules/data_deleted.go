package rules

import (
	"fmt"
	"slices"

	"github.com/helmguard/helmguard/release"
)

var dataDeleted = Rule{
	ID:      "data-deleted",
	Default: release.Error,
	Title:   "A release stays, and an upgrade or a prune deletes a PVC, a CRD or a Namespace of it.",
	judge: func(change *release.Change) *match {
		if change.DataLoss == nil {
			return nil
		}
		lost := slices.Concat(change.DataLoss.Dropped, change.DataLoss.Pruned)
		lost = slices.DeleteFunc(lost, func(object release.Object) bool { return object.Fate == release.LeftBehind })
		return &match{effect: *change.DataLoss, summary: fmt.Sprintf("Release %s loses %s.", change.Subject().Identity, objectNames(lost))}
	},
}

// objectNames names the first of some objects, and counts the rest. The stake lists them all.
func objectNames(objects []release.Object) string {
	switch len(objects) {
	case 0:
		return "data"
	case 1:
		return release.KindNoun(objects[0].Kind) + " " + objects[0].Name
	default:
		return fmt.Sprintf("%s and %d more", objectNames(objects[:1]), len(objects)-1)
	}
}
