package rules_test

import (
	"strings"
	"testing"

	"github.com/helmguard/helmguard/release"
	"github.com/helmguard/helmguard/rules"
)

func TestSeverityFollowsConfidence(t *testing.T) {
	for confidence, want := range map[release.Confidence]struct{ move, failure release.Severity }{
		release.Declared: {failure, failure},
		release.Library:  {failure, failure},
		release.Inferred: {failure, warning},
		release.Sample:   {warning, note},
	} {
		c := moves(release.Namespace, release.Effect{})
		c.Before.Confidence = confidence
		move, _ := rules.Settings{}.Judge(c)
		failed, _ := rules.Settings{}.Failed(release.Problem{Confidence: confidence})
		if move.Severity != want.move || failed.Severity != want.failure {
			t.Errorf("%s: a move is %s and a failure %s, want %v", confidence, move.Severity, failed.Severity, want)
		}
		for _, f := range []release.Finding{move, failed} {
			if assumes := strings.Contains(f.Detail, "This assumes"); assumes == (f.Severity == failure) {
				t.Errorf("%s: the %s says %q", confidence, f.Severity, f.Detail)
			}
		}
	}
}
