package rules

import "github.com/helmguard/helmguard/release"

var resourcesRenamed = Rule{
	ID:      "resources-renamed",
	Default: release.Warning,
	Title:   "The chart is not at hand, and by Helm's convention the values rename or move its objects.",
	judge: func(change *release.Change) *match {
		return matchFact(change, change.Renaming, "The new values of release %s seem to rename its objects.")
	},
}
