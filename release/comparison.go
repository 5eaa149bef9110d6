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
	// Full forbids shortcuts. It never changes the changes found.
	Full bool
}

// Comparison is all that a parser knows about the step from base to head.
type Comparison struct {
	Changes []Change
	// Failures are what newly fails to build or parse. Releases under a failure
	// are unknown, and have no Change.
	Failures []Problem
	// Blind lists inputs that may hide a change, where no release can be named.
	Blind []Problem
	// Counts is nil when a shortcut made counting needless.
	Counts *Counts
	// Roots and Gaps are those of head.
	Roots []Root
	Gaps  []Gap
	// Secrets are values that no output may hold.
	Secrets []string
}

// Counts is the number of releases on each side.
type Counts struct{ Base, Head int }

// Problem is a fault that belongs to no single release.
type Problem struct {
	Tool Tool
	// Owner is the unit at fault, such as a Kustomization or a root.
	Owner string
	// Message and Remedy are whole sentences.
	Message  string
	Remedy   string
	Location Location
	// Files are the paths that the unit reads.
	Files []string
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

// Root is a unit that is applied on its own: a Flux entry point, a Terraform
// root in one environment, or a Pulumi stack.
type Root struct {
	Tool Tool
	Name string
	Path string
	// FoundBy says how the root was recognised, as a short phrase.
	FoundBy string
}

// Gap is something that could not be read offline, or was already broken.
type Gap struct {
	Path   string
	Reason string
}
