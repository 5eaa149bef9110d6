package rules

import "github.com/helmguard/helmguard/release"

var releaseReplaced = Rule{
	ID:      "release-replaced",
	Default: release.Warning,
	Title:   "A plan or preview replaces a release whose identity stays the same.",
	judge: func(change *release.Change) *verdict {
		v := stated(change, change.Replacement, "Release %s is replaced, although its identity stays.")
		if v != nil && v.effect.Outcome == release.Fails {
			v.severity = release.Error
		}
		return v
	},
}
