package release

import (
	"io/fs"
	"iter"
)

// Trees are the two states of a repository that a parser compares.
type Trees struct {
	Base, Head fs.FS
	// Ancestors yields the commits before Base, nearest first, for the parts of
	// Base that do not build. It may be nil.
	Ancestors iter.Seq[fs.FS]
	// Checkout is the work tree with its ignored files, where installed modules
	// are. It may be nil.
	Checkout fs.FS
	// Full turns off every shortcut. It never changes the changes found.
	Full bool
	// WantUpdates asks for the Updates of the comparison.
	WantUpdates bool
	// PullsCharts is set when charts that are not in the repository can be rendered.
	// Without it, a shortcut may count their upgrades and leave them out.
	PullsCharts bool
	// SkipsImages is set when, of those upgrades, the ones that only change images are not rendered.
	SkipsImages bool
}

// Comparison is all that a parser knows about what changes from base to head.
type Comparison struct {
	Changes []Change
	// Updates is set only with [Trees.WantUpdates]. SkippedUpdates counts those that a shortcut left out.
	Updates        []Update
	SkippedUpdates int
	// DeletedNamespaces lists all that the apply deletes, with or without a release in them.
	DeletedNamespaces []DeletedNamespace
	// Failures are what newly fails to build or parse. Releases under a failure
	// are unknown, and have no Change. Each failure becomes a render-failed finding.
	Failures []Problem
	// Blind lists inputs that may hide a change, where no release can be named.
	// Each becomes an unresolved-identity finding.
	Blind []Problem
	// Unread lists the edits that could not be checked. Each becomes an unread-change
	// finding, and a comparison that has any does not show the change to be harmless.
	Unread []Unread
	// Counts is nil when a shortcut made counting needless.
	Counts *Counts
	// Roots and Gaps are those of head.
	Roots []Root
	Gaps  []Gap
	// Secrets are values that no output may hold.
	Secrets []string
	// Sensitive are secret values that feed no identity. No quote of the repository
	// may hold one, while a name that happens to equal one is shown.
	Sensitive []string
}

// Unread is an edit to something that may decide a release's identity, and that
// was not read, or whose effect cannot be told.
type Unread struct {
	Tool  Tool
	Owner string
	// Edit names what changed, such as "module.metrics v1.4.0 -> v2.0.0".
	Edit string
	// Reason says why it was not checked, and Remedy what would let it be, in whole sentences.
	Reason   string
	Remedy   string
	Location Location
	// Files are further paths that feed it. A check of any of them reports it.
	Files []string
	// Limit is the file that is past one of helmguard's own limits, where that is the reason.
	// The check then ends with an error, unless the configuration ignores that file.
	Limit string
	// Requested is set when reading it was asked for, and failed. Its finding is then a warning.
	Requested bool
}

// Counts is the number of releases on each side.
type Counts struct{ Base, Head int }

// Problem is something wrong that belongs to no single release.
type Problem struct {
	Tool Tool
	// Owner is what has the problem, such as a Kustomization or a root.
	Owner string
	// Message and Remedy are whole sentences.
	Message  string
	Remedy   string
	Location Location
	// Files are the paths that the owner reads. A check of any of them reports the failure.
	Files []string
	// NoRelease is set where the owner is not known to hold a release. Its failure is then a note.
	NoRelease bool
	// Confidence is that of the owner's root.
	Confidence Confidence
	// Assumes names, as a clause, what had to be assumed for a failure. It caps the finding at a warning.
	Assumes string
}

// Inventory is what one tree deploys.
type Inventory struct {
	Releases []Release
	Roots    []Root
	Gaps     []Gap
	// Unreached lists files that hold a release which no root applies.
	Unreached []Gap
	// Secrets are values that no output may hold.
	Secrets []string
}

// Root is what is applied on its own: a Flux entry point, a Terraform
// root in one environment, a Pulumi stack, or Applications that no other applies.
type Root struct {
	Tool Tool
	Name string
	Path string
	// FoundBy says how the root was recognised, as a short phrase.
	FoundBy    string
	Confidence Confidence
}

// Gap is something that could not be read offline, or was already broken.
type Gap struct {
	Path   string
	Reason string
	// Current is set for a gap of this very check, such as a preview that hides
	// resources, which reports list. They only count the others, which any check would have.
	Current bool
}
