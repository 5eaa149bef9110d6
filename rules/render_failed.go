package rules

import "github.com/helmguard/helmguard/release"

var renderFailed = Rule{
	ID:      "render-failed",
	Default: release.Error,
	Title:   "Head newly fails to build or parse, or a given plan or preview failed.",
}

// Failed returns the finding for something that newly fails to build, and
// false if its rule is off.
func (s Settings) Failed(problem release.Problem) (release.Finding, bool) {
	finding, applies := s.problem(renderFailed, release.Fails, problem)
	finding.Severity, finding.Detail = min(finding.Severity, failureSeverity(problem)), assuming("", failureAssumes(problem))
	return finding, applies
}
