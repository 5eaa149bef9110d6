// Package plan describes what `pulumi up` is about to do to one stack. A plan is
// read from a preview, or worked out from the two sides of a YAML program.
package plan

import (
	"cmp"

	"github.com/helmguard/helmguard/release"
)

// Plan holds the steps of one stack that can affect a Helm release.
type Plan struct {
	Project, Stack string
	// Steps has one entry for each release, Namespace and Kubernetes provider, and
	// for each claim and CRD that is created, replaced or deleted.
	Steps []*Step
	// OldDefault and NewDefault configure the default provider where no step shows it.
	OldDefault, NewDefault Settings
	// Created lists the plain Kubernetes objects that are new to the stack.
	Created []*Object
	// Others holds the remaining resources that change.
	Others map[URN]Other
	// Unmoved is the number of releases that are left out of Steps because nothing can harm them.
	Unmoved int
	// Hidden is the number of unchanged steps that the preview leaves out.
	Hidden int
	// Streamed is set for the forms of preview that lack resource options.
	Streamed bool
	// Errors lists the resources for which the preview failed; "" stands for the stack as a whole.
	Errors []URN
	// Assumes names what the whole plan rests on, as a clause.
	Assumes string
}

// Op is the net operation on one resource.
type Op int

// The operations. An import is a Create with [Step.Imports] set.
const (
	Same Op = iota + 1
	Update
	Replace
	Create
	Delete
)

// Step is all that happens to one resource.
type Step struct {
	Op Op
	// Old is nil for a Create, and New for a Delete.
	Old, New *State
	// ReplaceReasons are the inputs that force a Replace, or one of the reasons below.
	ReplaceReasons []string
	// Edit is what fires the option for which a program's resource is replaced, and Assumes a clause that this rests on.
	Edit    Edit
	Assumes string
	// DeleteFirst is set when a Replace removes the old resource before it makes the new.
	DeleteFirst bool
	// Unsure is set when it cannot be known whether the provider forces the Replace.
	Unsure bool
	// Imports is set when the step adopts a resource that exists.
	Imports bool
	// Found is what an import finds under its id, as far as that is known.
	Found *State
	// ImportRefused is set when the CLI says that the inputs to import do not match.
	ImportRefused bool
}

// The reasons for a Replace that are no input.
const (
	ForProvider = "provider"
	ForTrigger  = "replacementTrigger"
	ForOther    = "replaceWith"
	// ForOwner is what a preview says in place of ForOther for the option deletedWith.
	ForOwner = "deletedWith"
)

// Edit is a change in a program. What is a clause, and the inputs give its lines.
type Edit struct {
	What     string
	Old, New Input
}

// Subject returns the new state, or else the old.
func (s *Step) Subject() *State { return cmp.Or(s.New, s.Old) }

// State is a resource as it is deployed, or as the program wants it.
type State struct {
	URN      URN
	Provider URN
	// ProviderChoice is the option that names the provider, in a program.
	ProviderChoice Input
	// Name is the Helm name of a release, or the name of a plain object.
	Name, Namespace, Chart Input
	// Values is a digest of a release's values, or empty where they do not set it apart.
	Values string
	// Helm is nil unless the resource is a release.
	Helm *Helm
	// Spec holds the [FixedSpec] of a claim, and Size its requested storage.
	Spec []Input
	Size string
	// Settings is nil unless the resource is a provider.
	Settings *Settings
	// Needs lists the resources that a provider or a release depends on.
	Needs []URN

	Protect, Retain  bool
	ReplaceOnChanges []string
	ImportID         string

	// Positions are a preview's source positions, the innermost first.
	Positions []string
	Declared  release.Location
	Install   *release.Install
	// Alias returns the edit that gives the resource its former URN. It may be nil.
	Alias func(former URN) []release.Fix
}

// ImportedAs returns what an import id says of a release. Without a namespace, all are searched.
func ImportedAs(id string) *State {
	namespace, name := SplitID(id)
	return &State{Namespace: Input{Value: release.Known(namespace), Set: namespace != ""}, Name: Input{Value: release.Known(name), Set: name != ""}}
}

// Object is a plain Kubernetes object, or a whole chart where Kind is empty.
type Object struct {
	// Owner is the chart that the object is part of, or else the object.
	Owner, Provider       URN
	Kind, Namespace, Name string
}

// Other is a changed resource of any type.
type Other struct {
	Op      Op
	Needs   []URN
	Cluster bool
	// The rest is set in the plan of a program. Unlisted marks an Update that may as well be a Replace.
	Edit     Edit
	Assumes  string
	Unlisted bool
}
