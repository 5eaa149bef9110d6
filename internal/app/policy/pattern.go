// Package policy decides which findings are declared as intended: by an
// acknowledgement that the change adds, or by the configuration.
package policy

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/helmguard/helmguard/release"
)

// CheckSyntax says why text can be neither NAMESPACE/NAME nor an owner.
func CheckSyntax(pattern string) error {
	if pattern == "" {
		return errors.New("the pattern is empty: write the old NAMESPACE/NAME")
	}
	if !strings.ContainsAny(pattern, "/.:") || strings.HasPrefix(pattern, "/") || strings.HasSuffix(pattern, "/") {
		return fmt.Errorf("%q is not a pattern: write the old NAMESPACE/NAME, or the owner as a finding prints it", pattern)
	}
	return nil
}

// CheckPattern says why text cannot approve a replacement.
func CheckPattern(pattern string) error {
	if pattern != "" && strings.Trim(pattern, "*/") == "" {
		return fmt.Errorf("%q would approve every release: name a namespace or a release", pattern)
	}
	return CheckSyntax(pattern)
}

// Matches reports whether a pattern names a finding: by the old identity, by
// the new one where there is no old, or by the owner.
func Matches(pattern string, finding *release.Finding) bool {
	subject := subjectOf(finding)
	return pattern == ownerOf(finding) || pattern == finding.Pattern || subject != nil && MatchesRelease(pattern, subject)
}

// PatternFor returns the pattern that a finding prints.
func PatternFor(finding *release.Finding) string {
	subject := subjectOf(finding)
	if finding.Rule == invalidNameRule {
		// Whoever approves a move does not approve a name that cannot be installed.
		subject = finding.After
	}
	if subject != nil {
		namespace, _ := subject.Namespace.Text()
		name, _ := subject.Name.Text()
		if namespace != "" && name != "" && !strings.ContainsAny(namespace+name, "/*\"' \t\r\n") {
			return namespace + "/" + name
		}
	}
	owner := ownerOf(finding)
	if CheckSyntax(owner) != nil {
		// A folder at the top, such as a Terraform root, would read as a typing error.
		return "./" + owner
	}
	return owner
}

// subjectOf returns the release by which a pattern names a finding, or nil.
func subjectOf(finding *release.Finding) *release.Release {
	return cmp.Or(finding.Before, finding.After)
}

// ownerOf lets the file stand in for a problem that names no owner.
func ownerOf(finding *release.Finding) string { return cmp.Or(finding.Owner, finding.Location.Path) }

// MatchesRelease reports whether a pattern names a release, by its identity or its owner.
func MatchesRelease(pattern string, r *release.Release) bool {
	namespace, name, ok := strings.Cut(pattern, "/")
	return pattern == r.Owner || ok && glob(namespace, r.Namespace.String()) && glob(name, r.Name.String())
}

// glob matches text in which only * is special.
func glob(pattern, text string) bool {
	prefix, rest, wild := strings.Cut(pattern, "*")
	if !wild {
		return pattern == text
	}
	text, ok := strings.CutPrefix(text, prefix)
	for ok {
		var part string
		if part, rest, wild = strings.Cut(rest, "*"); !wild {
			return strings.HasSuffix(text, part)
		}
		_, text, ok = strings.Cut(text, part)
	}
	return false
}
