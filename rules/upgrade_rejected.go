package rules

import "github.com/helmguard/helmguard/release"

var upgradeRejected = Rule{
	ID:      "upgrade-rejected",
	Default: release.Error,
	Title:   "A release stays, and its upgrade changes an immutable field.",
	judge: func(change *release.Change) *match {
		return matchFact(change, change.Rejection, "The API server rejects the upgrade of release %s.")
	},
}
