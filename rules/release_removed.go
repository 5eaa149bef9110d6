package rules

import "github.com/helmguard/helmguard/release"

var releaseRemoved = Rule{
	ID:      "release-removed",
	Default: release.Note,
	Title:   "A release is no longer declared.",
	judge: func(change *release.Change) *match {
		m := matchFact(change, change.Removal, "Release %s is no longer declared.")
		switch {
		case m == nil:
		case m.effect.Outcome == release.Fails:
			m.severity = release.Error
		case m.effect.Outcome == release.Orphaned || m.effect.Assumes != "":
			m.severity = release.Warning
		}
		return m
	},
}
