package rules

import "github.com/helmguard/helmguard/release"

var unusedAcknowledgement = Rule{
	ID:      "unused-acknowledgement",
	Default: release.Warning,
	Title:   "This change adds an acknowledgement that is malformed or matches nothing.",
}

// Unused returns the finding for an acknowledgement that approves nothing, and
// false if its rule is off.
func (s Settings) Unused(problem release.Problem) (release.Finding, bool) {
	return s.problem(unusedAcknowledgement, release.NoOutcome, problem)
}
