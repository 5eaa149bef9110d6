package rules

import (
	"fmt"

	"github.com/helmguard/helmguard/release"
)

var releaseRemoved = Rule{
	ID:      "release-removed",
	Default: release.Note,
	Title:   "A release is no longer declared.",
	judge: func(change *release.Change) *match {
		m := matchFact(change, change.Removal, "Release %s is no longer declared.")
		switch {
		case m == nil:
		case m.effect.Outcome == release.Fails, m.effect.LosesData && m.effect.StillDeclared:
			m.severity = release.Error
		case m.effect.Outcome == release.Orphaned || m.effect.Assumes != "" || m.effect.LosesData:
			m.severity = release.Warning
		}
		if m != nil && m.effect.StillDeclared {
			m.summary = fmt.Sprintf("Release %s is still declared, but nothing applies it any more.", change.Before.Identity)
		}
		return m
	},
}
