package rules

import "github.com/helmguard/helmguard/release"

var releaseCollision = Rule{
	ID:      "release-collision",
	Default: release.Error,
	Title:   "Two owners newly manage one Helm release.",
	judge: func(change *release.Change) *match {
		m := matchFact(change, change.Collision, "Release %s gets a second owner.")
		if m != nil {
			m.fields = release.Name
		}
		return m
	},
}
