package cloud

import (
	"slices"
	"strings"

	"github.com/helmguard/helmguard/internal/shared/memo"
)

// Resource is what is known of a resource type.
//
// Its lists hold paths, of which "a{ b c }" is short for "a.b a.c". A path covers all below it
// that is not listed itself.
type Resource struct {
	Cluster bool
	// Setting is the provider argument that says where a cluster lives, unless the resource has one of that name.
	Setting string
	// Inherits are the arguments that a new resource takes from its provider.
	Inherits []string
	// ProtectedFrom is the major version of the provider from which deletion_protection is on by default.
	ProtectedFrom int
	// Predictable is set where a plan already shows what a new resource computes, such as a service account's email.
	Predictable bool

	// replacing lists the paths of which another value replaces the resource:
	//
	//	path        is empty, false or 0 when it is unset
	//	path=value  has a default
	//	path?       is computed: unsetting it changes nothing, and setting it may not
	//	path?value  is computed, and the cloud chooses that value
	//	path<1.2    is updated in place from that version of the provider; it may follow any of the above
	replacing string
	// rules say which other values of a replacing path do, and spellings make equal those of one value.
	rules     map[string]func(Edit) Impact
	spellings map[string]func(string) string
	// byName lists the replacing paths that take a name, an id or a self link.
	byName string
	// inPlace lists the paths that never replace it. A * stands for all others.
	inPlace string
	// computed lists the blocks and maps that keep their contents when they are removed.
	computed string
}

var resources = map[string]*Resource{}

func init() {
	for _, provider := range []map[string]*Resource{aws, azurerm, google, smaller, values} {
		for name, resource := range provider {
			resources[name] = resource
		}
	}
}

// unlisted stands for every other type.
var unlisted = &Resource{inPlace: "tags tags_all labels"}

// Describe returns what is known of a resource type, which is next to nothing for most.
func Describe(resourceType string) *Resource {
	if resource := resources[resourceType]; resource != nil {
		return resource
	}
	return unlisted
}

// IsCluster reports whether a resource type makes a Kubernetes cluster that a table knows.
func IsCluster(resourceType string) bool { return Describe(resourceType).Cluster }

// table is a [Resource] with its lists parsed.
type table struct {
	attributes map[string]*attribute
	// blocks holds the paths that have listed ones below them.
	blocks   map[string]bool
	computed []string
}

type attribute struct {
	inPlace, computed, byName bool
	fallback, before          string
	rule                      func(Edit) Impact
	spelling                  func(string) string
}

var tables memo.Map[*Resource, *table]

func tableOf(resourceType string) *table {
	r := Describe(resourceType)
	return tables.Get(r, func() *table {
		t := &table{attributes: map[string]*attribute{}, blocks: map[string]bool{}, computed: expand(r.computed)}
		for _, name := range expand(r.inPlace + " timeouts") {
			t.add(name, &attribute{inPlace: true})
		}
		byName := expand(r.byName)
		for _, entry := range expand(r.replacing) {
			a := &attribute{computed: strings.Contains(entry, "?")}
			entry, a.before, _ = strings.Cut(entry, "<")
			name, fallback, _ := strings.Cut(strings.Replace(entry, "?", "=", 1), "=")
			a.fallback, a.rule, a.spelling, a.byName = fallback, r.rules[name], r.spellings[name], slices.Contains(byName, name)
			t.add(name, a)
		}
		return t
	})
}

// expand returns the entries of a list, each with the names of the braces around it.
func expand(list string) (entries []string) {
	var open []string
	for word := range strings.FieldsSeq(list) {
		if block, opens := strings.CutSuffix(word, "{"); opens {
			open = append(open, block+".")
		} else if word == "}" {
			open = open[:len(open)-1]
		} else {
			entries = append(entries, strings.Join(open, "")+word)
		}
	}
	return entries
}

func (t *table) add(name string, a *attribute) {
	t.attributes[name] = a
	for name = parent(name); name != ""; name = parent(name) {
		t.blocks[name] = true
	}
}

func parent(name string) string { return name[:max(0, strings.LastIndexByte(name, '.'))] }

// find returns the entry that covers a path, or nil.
func (t *table) find(name string) *attribute {
	for ; name != ""; name = parent(name) {
		if a := t.attributes[name]; a != nil {
			return a
		}
	}
	return t.attributes["*"]
}

func (t *table) isBlock(name string) bool { return t.blocks[strings.TrimSuffix(name, ".#")] }

// normal makes equal the spellings of one value.
func (a *attribute) normal(text string) string {
	switch {
	case text == "" || text == AfterApply:
		return text
	case a.spelling != nil:
		return a.spelling(text)
	default:
		return text
	}
}

// TypeNamed returns the listed resource type that is spelt like a name, but for case and underscores, or "".
func TypeNamed(name string) string {
	plain := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
	for listed := range resources {
		if plain(listed) == plain(name) {
			return listed
		}
	}
	return ""
}

// Lists reports whether the table of a resource type has exactly this attribute or block.
func Lists(resourceType, path string) bool {
	t := tableOf(resourceType)
	return t.attributes[path] != nil || t.blocks[path]
}
