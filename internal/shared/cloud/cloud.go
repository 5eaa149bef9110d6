// Package cloud knows which edits make a cloud's Terraform provider replace a cluster.
// Pulumi's providers for the same clouds are built from those, and plan alike.
package cloud

import (
	"encoding/json"
	"strings"
)

// Impact says whether an edit replaces a resource.
type Impact int

// The impacts, in rising order.
const (
	// Keeps is an update in place, or no change at all.
	Keeps Impact = iota
	// Unlisted is an edit to an attribute that no table knows.
	Unlisted
	// MayReplace depends on something that the configuration does not show.
	MayReplace
	Replaces
)

// Unknown is the text of a value that cannot be known, and that may differ from the other side's.
const Unknown = "\x00"

// Edit is a change to one attribute of a resource.
type Edit struct {
	// Type is Terraform's name of the resource type, such as "aws_eks_cluster".
	Type string
	// Path is in snake case, with dots and without indexes: "node_config.oauth_scopes". It may go on
	// into the keys of a map. A final ".#" stands for the number of blocks.
	Path string
	// From and To are the text of a string, number or bool, a [List], [Unknown], or "" for unset.
	From, To string
	// Other, which may be nil, gives both values of another path of the resource.
	Other func(path string) (from, to string)
	// Allows, which may be nil, reports whether the provider may be older than a version, and whether it may be that or newer.
	Allows func(version string) (older, newer bool)
}

// List returns the text of a list of strings.
func List(items ...string) string {
	if len(items) == 0 {
		return ""
	}
	text, _ := json.Marshal(items)
	return string(text)
}

// IsCluster reports whether a resource type makes a Kubernetes cluster that a table knows.
func IsCluster(resourceType string) bool {
	_, listed := Clusters[resourceType]
	return listed
}

// Impact says what the edit does to the resource.
func (e Edit) Impact() Impact {
	if e.From == e.To && e.From != Unknown {
		return Keeps
	}
	for _, attribute := range Clusters[e.Type].Attributes {
		switch {
		case attribute.Path != e.Path && !strings.HasPrefix(e.Path, attribute.Path+"."):
		case e.From == Unknown || e.To == Unknown:
			return MayReplace
		default:
			return attribute.ImpactOf(e.From, e.To)
		}
	}
	return Unlisted
}
