package rules

import "github.com/helmguard/helmguard/release"

var releaseRemoved = Rule{
	ID:      "release-removed",
	Default: release.Note,
	Title:   "A release is no longer declared.",
	judge: func(change *release.Change) *verdict {
		v := stated(change, change.Removal, "Release %s is no longer declared.")
		switch {
		case v == nil:
		case v.effect.Outcome == release.Fails:
			v.severity = release.Error
		case v.effect.Outcome == release.Orphaned || v.effect.Assumes != "":
			v.severity = release.Warning
		}
		return v
	},
}
