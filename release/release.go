package release

import "strings"

// Tool is the program that manages a release.
type Tool string

// The tools that helmguard reads.
const (
	Flux      Tool = "flux"
	Terraform Tool = "terraform"
	Pulumi    Tool = "pulumi"
	ArgoCD    Tool = "argocd"
	Helmfile  Tool = "helmfile"
)

// Title returns the tool's name as a sentence has it.
func (t Tool) Title() string {
	switch t {
	case "":
		return ""
	case ArgoCD:
		return "Argo CD"
	default:
		return strings.ToUpper(string(t[:1])) + string(t[1:])
	}
}

// KeepsRecords reports whether the tool leaves Helm's records in the cluster. One that does not
// applies the output of `helm template`, and its releases have their namespace as their storage namespace.
func (t Tool) KeepsRecords() bool { return t != ArgoCD }

// OffByDefault ends the Via of a release that a variable has to turn on.
const OffByDefault = "off by default"

// Release is one Helm release in one cluster, as one commit declares it.
type Release struct {
	Identity
	Tool Tool
	// Root is the Name of the [Root] that applies the release.
	Root string
	// Confidence is that of the root.
	Confidence Confidence
	// Owner is the managing object, address or URN, without secrets.
	Owner string
	// Chart is the chart's name, without repository or version.
	Chart Value
	// Declared is where the release is written. If that is another repository, it is the
	// line here that names it, and Remote is the place there, under a [FetchedDir].
	Declared, Remote Location
	// Via lists what lies between the root and the release, such as Kustomizations or modules.
	Via []string
	// Conditional says, as a clause, why the release may not be installed although it is declared.
	Conditional string
	// Refused says why the tool rejects this declaration before it touches any
	// release, as a clause such as "the API server refuses a name that long".
	// A change that brings this about becomes an invalid-name finding.
	Refused string
	// OwnerNamespaces hold the objects that manage the release, in the cluster of its root.
	OwnerNamespaces []string
	// The fields below are needed only for releases that are part of a Change or an Update.

	// Files are the paths that feed the release.
	Files []string
	// Install is how to render the release's chart.
	Install *Install
	// Custody is how the tool passes a release to or from another tool.
	Custody Custody
}

// Get returns the value of a single field.
func (r *Release) Get(field Field) Value {
	switch field {
	case Cluster:
		return r.Cluster
	case Namespace:
		return r.Namespace
	case Name:
		return r.Name
	case StorageNamespace:
		return r.StorageNamespace
	case StorageDriver:
		return r.StorageDriver
	case Chart:
		return r.Chart
	default:
		return Known(r.Owner)
	}
}

// Effective is [Release.Get] with Helm's default storage driver spelled out, as reports show it.
func (r *Release) Effective(field Field) Value {
	if field == StorageDriver && r.StorageDriver == Known("") {
		return Known("secret")
	}
	return r.Get(field)
}

// Diff returns the fields that certainly differ between two releases, and those
// whose expression changed while their value cannot be known.
func Diff(before, after *Release) (differs, unresolved Field) {
	for field := Cluster; field <= Owner; field <<= 1 {
		switch before.Get(field).Compare(after.Get(field)) {
		case Different:
			differs |= field
		case Unresolved:
			unresolved |= field
		case Same:
		}
	}
	return differs, unresolved
}

// Custody says how a tool stops managing a running release, and how it takes one
// over. It decides the finding for a release that passes from one tool to another.
type Custody struct {
	// Adopts is set when this declaration takes over a release that exists.
	Adopts bool
	// TakesObjects is set when it also takes over objects that Helm has no record of.
	TakesObjects bool
	// ToAdopt and ToForget are instructions in whole sentences.
	ToAdopt  string
	ToForget string
	// ToTakeObjects is the one for TakesObjects.
	ToTakeObjects string
}
