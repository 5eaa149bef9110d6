package rules

import (
	"fmt"

	"github.com/helmguard/helmguard/release"
)

var unresolvedIdentity = Rule{
	ID:      "unresolved-identity",
	Default: release.Warning,
	Title:   "The expression behind an identity changes, and its value cannot be known offline.",
	judge: func(change *release.Change) *match {
		m := matchFact(change, change.Doubt, "The identity of release %s cannot be known.")
		if fields := change.Unresolved & release.IdentityFields; m != nil && fields != 0 && change.Before != nil && change.After != nil {
			m.fields = fields
			if fields.Has(release.Namespace) {
				fields &^= release.StorageNamespace
			}
			m.summary = fmt.Sprintf("Release %s may change its %s.", change.Before.Identity, transitions(change, fields))
		}
		return m
	},
}

// Blind returns the finding for an input that may hide a change, and false if
// its rule is off.
func (s Settings) Blind(problem release.Problem) (release.Finding, bool) {
	return s.problem(unresolvedIdentity, release.UnknownOutcome, problem)
}
