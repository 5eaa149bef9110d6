// Package cloud knows which edits make a Terraform provider replace a cluster, or a resource
// that a cluster is made from. Pulumi's providers for the same clouds are built from those, and plan alike.
package cloud

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// Impact says whether an edit replaces a resource.
type Impact int

// The impacts, in rising order.
const (
	// Keeps is an update in place, or no change at all.
	Keeps Impact = iota
	// Unlisted is an edit that no table can judge.
	Unlisted
	// MayReplace depends on something that the configuration does not show.
	MayReplace
	Replaces
)

// The texts of values that are not known.
const (
	// Unknown may or may not differ from the other side's value.
	Unknown = "\x00"
	// AfterApply is computed by a resource that is yet to be made. A provider takes it for a change.
	AfterApply = "\x01"
)

// Edit is a change to one attribute of a resource.
type Edit struct {
	// Type is Terraform's name of the resource type, such as "aws_eks_cluster".
	Type string
	// Path is in snake case, with dots and without indexes: "node_config.oauth_scopes". It may go on
	// into the keys of a map. A final ".#" stands for the number of blocks.
	Path string
	// From and To are the text of a string, number or bool, a [List], [Unknown], [AfterApply], or "" for unset.
	From, To string
	// Other, which may be nil, gives both values of another path of the resource.
	Other func(path string) (from, to string)
	// Older, which may be nil, reports whether the provider is held below a version such as "5.25".
	Older func(version string) bool
}

// List returns the text of a list of strings.
func List(items ...string) string {
	if len(items) == 0 {
		return ""
	}
	text, _ := json.Marshal(items)
	return string(text)
}

func itemsOf(list string) (items []string) {
	if json.Unmarshal([]byte(list), &items) != nil && list != "" {
		return []string{list}
	}
	return items
}

// Impact says what the edit does to the resource. It follows diffString and diffList of
// terraform-plugin-sdk 2.40: an unset attribute has its default, or else its zero value, and
// one that the provider computes keeps what it had.
func (e Edit) Impact() Impact {
	if e.From == e.To && e.From != Unknown {
		return Keeps
	}
	table := tableOf(e.Type)
	a := table.find(e.Path)
	switch {
	case e.InPlace() || e.insideKeptBlock(table):
		return Keeps
	case a == nil && table.isBlock(e.Path) && strings.HasSuffix(e.Path, ".#"):
		// The attributes inside it decide.
		return Keeps
	case a == nil || a.inPlace:
		return Unlisted
	case e.From != Unknown && e.To != Unknown:
		return a.impact(e)
	}
	worst := Keeps
	for _, from := range possible(e.From, "old") {
		for _, to := range possible(e.To, "new") {
			e.From, e.To = from, to
			worst = max(worst, a.impact(e))
		}
	}
	return min(worst, MayReplace)
}

// possible returns one value of each kind that the rules tell apart.
func possible(text, other string) []string {
	if text == Unknown {
		return []string{"", "true", "false", other}
	}
	return []string{text}
}

// InPlace reports whether no values of the path, or of anything below it, replace the resource.
func (e Edit) InPlace() bool {
	table := tableOf(e.Type)
	a := table.find(e.Path)
	return a != nil && (a.inPlace && !table.blocks[e.Path] || a.before != "" && !e.older(a.before))
}

// ByName reports whether the provider takes a resource's name, id and self link for one value.
func (e Edit) ByName() bool {
	a := tableOf(e.Type).find(e.Path)
	return a != nil && a.byName
}

// insideKeptBlock reports whether a computed block around the path goes, which leaves all in it as it is.
func (e Edit) insideKeptBlock(table *table) bool {
	return e.To == "" && e.Other != nil && slices.ContainsFunc(table.computed, func(block string) bool {
		if !strings.HasPrefix(e.Path, block+".") {
			return false
		}
		_, count := e.Other(block + ".#")
		return isZero(count)
	})
}

func (e Edit) older(version string) bool { return e.Older != nil && e.Older(version) }

func (e Edit) other(path string) (from, to string) {
	if e.Other == nil {
		return Unknown, Unknown
	}
	return e.Other(path)
}

func (a *attribute) impact(e Edit) Impact {
	if strings.HasSuffix(e.Path, ".#") && e.To == "0" {
		e.To = ""
	}
	if strings.HasSuffix(e.Path, ".#") && e.From == "0" {
		e.From = ""
	}
	if a.computed && e.To == "" {
		return Keeps
	}
	e.From, e.To = a.normal(cmp.Or(e.From, a.fallback)), a.normal(cmp.Or(e.To, a.fallback))
	chosen := a.computed && e.From == ""
	switch {
	case e.From == e.To || a.byName && sameLink(e.From, e.To) || !chosen && isZero(e.From) && isZero(e.To):
		return Keeps
	case a.rule != nil:
		return a.rule(e)
	case chosen && e.To != AfterApply:
		// It may only spell out what the cloud chose.
		return MayReplace
	default:
		return Replaces
	}
}

func isZero(text string) bool { return text == "" || text == "0" || text == "false" }
