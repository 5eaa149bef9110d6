package check

import (
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/redact"
	"github.com/helmguard/helmguard/release"
)

// maxQuoted leaves out minified files, whose one line holds everything.
const maxQuoted = 400

// quoter decides which text of the repository may be shown.
type quoter struct {
	// secrets holds every value that a parser knows to be secret.
	secrets *redactor
	// public holds the names that the findings print anyway.
	public map[string]bool
	// excerpts holds the lines that the findings quote.
	excerpts map[string]bool
	// broken holds the files that do not parse, where a value can pass for a key or a name.
	broken map[string]bool
}

// newQuoter takes findings that are redacted already.
func newQuoter(comparison release.Comparison, findings []release.Finding) *quoter {
	q := &quoter{public: map[string]bool{}, excerpts: map[string]bool{}, broken: map[string]bool{}}
	for _, f := range findings {
		if f.Rule == "render-failed" {
			q.broken[f.Location.Path] = true
		}
		for _, r := range []*release.Release{f.Before, f.After} {
			if r != nil {
				q.addPublic(r.String(), r.Owner, r.Declared.Path, r.Cluster.String(), r.StorageNamespace.String(), r.Chart.String())
			}
		}
	}
	q.secrets = newRedactor(slices.Concat(comparison.Secrets, slices.DeleteFunc(slices.Clone(comparison.Sensitive), q.isPublic)))
	return q
}

// addPublic adds each text, and the names and words that it is made of.
func (q *quoter) addPublic(texts ...string) {
	for _, text := range texts {
		q.public[text] = true
		for _, separators := range []string{`/[]"`, `/[]".-_: `} {
			for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
				q.public[part] = true
			}
		}
	}
}

func (q *quoter) isPublic(value string) bool {
	return q.public[value] || q.public[strings.Trim(value, "-")]
}

// line returns a line of a file as it may be shown.
func (q *quoter) line(name, line string) string {
	if q.excerpts[line] {
		return line
	}
	if q.broken[name] {
		return release.Redacted
	}
	shown := q.secrets.text(redact.Line(name, line, q.isPublic))
	if shown == line && redact.MayHoldSecret(line) {
		return release.Redacted
	}
	return shown
}

// excerpt returns a finding's line if it is safe to show, and else "".
func (q *quoter) excerpt(f *release.Finding, line string) string {
	isPublic := q.isPublic
	switch at := f.Location; {
	case len(line) > maxQuoted || redact.MayHoldSecret(line) || q.secrets.holds(line) || hasSecretIdentity(f):
		return ""
	case f.Before == nil && f.After == nil && at.EndColumn == 0:
		// A line that does not parse could be anything.
		return ""
	case f.Tool == release.Terraform && f.Effect != nil && at.EndColumn > 0:
		// Evaluation has followed the identity to this very expression, and knows what is sensitive.
		runes := []rune(line)
		cause := string(runes[min(at.Column-1, len(runes)):min(at.EndColumn-1, len(runes))])
		isPublic = func(value string) bool { return q.isPublic(value) || strings.Trim(cause, `"`) == value }
	}
	if redact.Line(f.Location.Path, line, isPublic) != line {
		return ""
	}
	q.excerpts[line] = true
	return line
}

func hasSecretIdentity(f *release.Finding) bool {
	for _, r := range []*release.Release{f.Before, f.After} {
		for _, field := range release.IdentityFields.Each() {
			if r != nil && r.Get(field).IsSecret() {
				return true
			}
		}
	}
	return false
}
