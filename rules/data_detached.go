package rules

import (
	"fmt"

	"github.com/helmguard/helmguard/release"
)

var dataDetached = Rule{
	ID:      "data-detached",
	Default: release.Warning,
	Title:   "A PVC survives an upgrade, and its workload starts on a new, empty volume.",
	judge: func(change *release.Change) *match {
		if change.Detachment == nil {
			return nil
		}
		return &match{effect: *change.Detachment, summary: fmt.Sprintf(
			"Release %s stops using %s.", change.Subject().Identity, objectNames(change.Detachment.Dropped))}
	},
}
