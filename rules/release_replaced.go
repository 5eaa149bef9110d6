package rules

import "github.com/helmguard/helmguard/release"

var releaseReplaced = Rule{
	ID:      "release-replaced",
	Default: release.Warning,
	Title:   "A plan or preview replaces a release whose identity stays the same.",
	judge: func(change *release.Change) *match {
		m := matchFact(change, change.Replacement, "Release %s is replaced, although its identity stays.")
		if m != nil && m.effect.Outcome == release.Fails {
			m.severity = release.Error
		}
		return m
	},
}
