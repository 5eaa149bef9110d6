package report

import (
	"cmp"
	"slices"

	"github.com/helmguard/helmguard/release"
)

const (
	commentKeyword = "helmguard:replace "
	trailerKeyword = "Helmguard-Replace: "
)

// Patterns tells what to write to acknowledge each finding of a report.
type Patterns struct {
	// moved holds the old namespaces whose unacknowledged findings are all one move.
	moved map[string]bool
}

// NewPatterns looks for namespaces that move as a whole. A wildcard stands for
// such a move only if it would acknowledge nothing else.
func NewPatterns(findings []release.Finding) Patterns {
	first := map[string]*release.Finding{}
	moved, mixed := map[string]bool{}, map[string]bool{}
	for i := range findings {
		f := &findings[i]
		namespace, ok := patternNamespace(f)
		if !ok || !NeedsAcknowledgement(f) {
			continue
		}
		if first[namespace] == nil {
			first[namespace] = f
		}
		if !changesNamespace(f) || !changesNamespace(first[namespace]) || f.After.Namespace != first[namespace].After.Namespace {
			mixed[namespace] = true
		}
		moved[namespace] = !mixed[namespace] && (moved[namespace] || f.Pattern != first[namespace].Pattern)
	}
	return Patterns{moved}
}

// For returns the pattern that acknowledges a finding.
func (p Patterns) For(f *release.Finding) string {
	if namespace, ok := patternNamespace(f); ok && p.moved[namespace] {
		return namespace + "/*"
	}
	return f.Pattern
}

// NeedsAcknowledgement reports whether a finding is more than a note, and can be acknowledged.
func NeedsAcknowledgement(f *release.Finding) bool {
	return f.Severity > release.Note && f.Policy == nil && f.Pattern != ""
}

// canBeMeant reports whether an author can want what a finding says. Nobody wants a
// syntax error, and an acknowledgement for what was never merged would stay unused.
func canBeMeant(f *release.Finding) bool {
	return !f.Unmerged && !slices.Contains([]string{"render-failed", "invalid-name", "unused-acknowledgement"}, f.Rule)
}

// patternNamespace returns the namespace by which a wildcard matches a finding.
func patternNamespace(f *release.Finding) (string, bool) {
	r := cmp.Or(f.Before, f.After)
	if r == nil {
		return "", false
	}
	namespace, known := r.Namespace.Text()
	return namespace, known && namespace != ""
}

func changesNamespace(f *release.Finding) bool {
	return f.Before != nil && f.After != nil && f.Changed.Has(release.Namespace) && f.Pattern == f.Before.String()
}

// Trailer returns the line that acknowledges a pattern in a commit message or
// in a pull request's description.
func Trailer(pattern string) string {
	return trailerKeyword + pattern
}
