// Package report prints the result of a check. It decides nothing: findings
// arrive judged, sorted and free of secrets.
package report

import (
	"slices"

	"github.com/helmguard/helmguard/release"
)

// Report is the result of one check.
type Report struct {
	// Base and Head are commit ids, or WorkTree, Index or EmptyTree.
	Base, Head string
	// Findings are sorted by falling severity, then by location.
	Findings []release.Finding
	Coverage Coverage
	Next     Next
	// Redact removes the secrets that the check has seen from further text of the
	// repository, such as a commit's subject. Formats have no need of it.
	Redact func(string) string
	// Quote returns a line of a file with every value redacted that may be a secret.
	Quote func(path, line string) string
}

// Next is what the reader of a report can do about it.
type Next struct {
	// Accept, Fix and List are the commands that see this same change. One is empty where none does.
	Accept, Fix, List string
	// FixOnlyPrints is set where there is no work tree for Fix to edit.
	FixOnlyPrints bool
	Reads         Reads
}

// Reads is where the check looks for acknowledgements, besides the changed files.
type Reads int

// The places for an acknowledgement.
const (
	// Messages are those of the commits, once they are made.
	Messages Reads = iota
	// FilesOnly is for the hook, which runs before there is a message.
	FilesOnly
	// Description is that of a pull request, which its author can edit at once.
	Description
)

// The sides of a comparison that are not commits.
const (
	WorkTree  = "work tree"
	Index     = "index"
	EmptyTree = "empty tree"
)

// Coverage says how much a check saw.
type Coverage struct {
	ChangedFiles int
	// Unchecked counts the edits that could not be read, even where their rule is off.
	Unchecked int
	// NotRendered counts the upgrades whose chart was not at hand.
	NotRendered int
	// OnlyImages is set where those are all image bumps, for which no chart is downloaded.
	OnlyImages bool
	// Releases is nil when no changed file could affect an identity, so that
	// nothing was built.
	Releases *release.Counts
	Roots    []release.Root
	Gaps     []release.Gap
	// Skipped says why there was nothing to compare, as after a deleted branch.
	Skipped string
}

// Count returns the number of findings of one severity.
func (r *Report) Count(severity release.Severity) int {
	return count(r.Findings, func(f release.Finding) bool { return f.Severity == severity })
}

// HasErrorsOrWarnings reports whether any finding is more than a note.
func (r *Report) HasErrorsOrWarnings() bool { return r.Count(release.Note) < len(r.Findings) }

// HasAcknowledged reports whether the change acknowledges any finding.
func (r *Report) HasAcknowledged() bool {
	return slices.ContainsFunc(r.Findings, func(f release.Finding) bool { return f.Policy != nil && f.Policy.Kind == release.Acknowledgement })
}
