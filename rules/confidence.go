package rules

import (
	"cmp"

	"github.com/helmguard/helmguard/release"
)

// sampleApplied is what a finding in a sample assumes, unless its parser says more.
const sampleApplied = "this sample is applied somewhere"

// withConfidence makes a finding in a sample rest on an assumption, so that it is at most
// a warning. Either side may be the sample: what was never applied cannot be harmed.
func withConfidence(rule Rule, change *release.Change, m *match) {
	isSample := func(r *release.Release) bool { return r != nil && r.Confidence == release.Sample }
	if (isSample(change.Before) || isSample(change.After)) && cmp.Or(m.severity, rule.Default) > release.Note && !m.effect.Harmless {
		m.effect.Assumes = cmp.Or(m.effect.Assumes, sampleApplied)
	}
}

// failureSeverity is the most that something which does not build deserves.
func failureSeverity(problem release.Problem) release.Severity {
	switch {
	case problem.NoRelease || problem.Confidence == release.Sample:
		return release.Note
	case problem.Confidence == release.Inferred || problem.Assumes != "":
		return release.Warning
	default:
		return release.Error
	}
}

// failureAssumes says why a failure may not matter, as a clause.
func failureAssumes(problem release.Problem) string {
	switch problem.Confidence {
	case release.Sample:
		return sampleApplied
	case release.Inferred:
		return cmp.Or(problem.Assumes, "something outside the repository applies it")
	default:
		return problem.Assumes
	}
}

// assuming adds an assumption, which may be empty, to a finding's detail.
func assuming(detail, assumes string) string {
	switch {
	case assumes == "":
		return detail
	case detail == "":
		return "This assumes that " + assumes + "."
	default:
		return detail + " " + assuming("", assumes)
	}
}
