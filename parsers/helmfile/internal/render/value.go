package render

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/release"
)

// Value is YAML that may be merged from several files. The nil Value is absent, and all methods take it.
// Values are shared, and must not be changed.
type Value struct {
	Origin
	// Node is the YAML as one file has it. The text of a scalar may hold tokens.
	Node yamlnode.Node
	// Last is the line of its file at which it ends.
	Last  int
	Items []*Value
	// keyAt is where the key of a field is written.
	keyAt  release.Location
	keys   []string
	fields map[string]*Value
}

// IsMapping reports whether the value has keys.
func (v *Value) IsMapping() bool { return v != nil && v.fields != nil }

// IsList reports whether the value has items.
func (v *Value) IsList() bool { return v.Exists() && v.Node.Kind == yaml.SequenceNode }

// Exists reports whether the value is there and not null.
func (v *Value) Exists() bool { return v != nil && v.Node.Exists() }

// Get follows mapping keys.
func (v *Value) Get(keys ...string) *Value {
	for _, key := range keys {
		if v == nil {
			break
		}
		v = v.fields[key]
	}
	return v
}

// String returns the scalar at a path, or "".
func (v *Value) String(keys ...string) string {
	if v = v.Get(keys...); v == nil {
		return ""
	}
	return v.Node.Text()
}

// True reports whether the scalar at a path is true.
func (v *Value) True(keys ...string) bool { return v.Get(keys...) != nil && v.Get(keys...).Node.True() }

// List returns the items at a path. A single value counts as a list of one.
func (v *Value) List(keys ...string) []*Value {
	switch v = v.Get(keys...); {
	case v.IsList():
		return v.Items
	case v.Exists():
		return []*Value{v}
	default:
		return nil
	}
}

// Entries yields the keys and values of a mapping, as they are written.
func (v *Value) Entries() iter.Seq2[string, *Value] {
	return func(yield func(string, *Value) bool) {
		for i := 0; v != nil && i < len(v.keys) && yield(v.keys[i], v.fields[v.keys[i]]); {
			i++
		}
	}
}

// KeyOrigin returns the line of a key, or nil.
func (v *Value) KeyOrigin(key string) *Origin {
	field := v.Get(key)
	if field == nil {
		return nil
	}
	return &Origin{At: field.keyAt, Text: key, Guard: field.Guard}
}

// Walk visits every scalar with the nearest key above it.
func (v *Value) Walk(visit func(key string, scalar *Value)) { v.walk("", visit) }

func (v *Value) walk(key string, visit func(string, *Value)) {
	if v == nil {
		return
	}
	if v.Node.IsScalar() {
		visit(key, v)
	}
	for _, item := range v.Items {
		item.walk(key, visit)
	}
	for name, field := range v.Entries() {
		field.walk(name, visit)
	}
}

// YAML returns the value with all that is merged into it.
func (v *Value) YAML() yamlnode.Node {
	if v == nil {
		return yamlnode.Node{}
	}
	node := *v.Node.Node
	node.Content = nil
	for _, item := range v.Items {
		node.Content = append(node.Content, item.YAML().Node)
	}
	for key, field := range v.Entries() {
		node.Content = append(node.Content, yamlnode.String(key).Node, field.YAML().Node)
	}
	return yamlnode.Node{Node: &node}
}

// Map returns a copy in which change has replaced each scalar.
func (v *Value) Map(change func(scalar *Value) *Value) *Value {
	if v == nil {
		return nil
	}
	if v.Node.IsScalar() {
		return change(v)
	}
	mapped := *v
	mapped.Items, mapped.fields = slices.Clone(v.Items), maps.Clone(v.fields)
	for i, item := range v.Items {
		mapped.Items[i] = item.Map(change)
	}
	for key, field := range v.fields {
		mapped.fields[key] = field.Map(change)
	}
	return &mapped
}

// WithText returns a string scalar in the place of another, which further went into it.
func (v *Value) WithText(text string, reads ...*Origin) *Value {
	changed := &Value{Origin: v.Origin, Node: yamlnode.String(text), Last: v.Last}
	changed.Reads = slices.Clip(changed.Reads)
	changed.read(reads...)
	return changed
}

// Assuming returns a copy in which each scalar rests on an assumption.
func (v *Value) Assuming(clause string) *Value {
	return v.Map(func(scalar *Value) *Value {
		if scalar.Assumes != "" || token.In(scalar.String()) {
			return scalar
		}
		assumed := *scalar
		assumed.Assumes = clause
		return &assumed
	})
}

// With returns a copy of a mapping that has a field, or lacks it if that is nil.
func (v *Value) With(key string, field *Value) *Value {
	changed := v.clone()
	changed.set(key, field)
	return changed
}

// AsMapping returns an empty mapping in the place of any other value.
func (v *Value) AsMapping() *Value {
	if !v.IsMapping() {
		return &Value{Node: yamlnode.Node{Node: &yaml.Node{Kind: yaml.MappingNode, Tag: "!!map"}}, fields: map[string]*Value{}}
	}
	return v
}

func (v *Value) clone() *Value {
	v = v.AsMapping()
	copied := *v
	copied.keys, copied.fields = slices.Clone(v.keys), maps.Clone(v.fields)
	return &copied
}

func (v *Value) set(key string, field *Value) {
	switch {
	case field == nil:
		delete(v.fields, key)
		v.keys = slices.DeleteFunc(v.keys, func(other string) bool { return other == key })
		return
	case v.fields[key] == nil:
		v.keys = append(v.keys, key)
	}
	v.fields[key] = field
}

// Merge says how one value is laid over another. Mappings always merge, unless they are Whole.
type Merge struct {
	// AppendsLists joins lists, which otherwise replace each other.
	AppendsLists bool
	// SkipsNull lets no null replace a value, and SkipsEmpty no false, zero or empty one either.
	SkipsNull, SkipsEmpty bool
	// Whole lists the keys under which each field replaces the one of its name.
	Whole []string
}

// Of returns over laid on under.
func (m Merge) Of(under, over *Value) *Value {
	switch {
	case over == nil, under != nil && (m.SkipsNull && !over.Exists() || m.SkipsEmpty && over.IsEmpty()):
		return under
	case under.IsList() && over.IsList() && m.AppendsLists:
		joined := *over
		joined.Items = slices.Concat(under.Items, over.Items)
		return &joined
	case !under.IsMapping() || !over.IsMapping():
		return over
	}
	merged, inner := under.clone(), m
	merged.Origin, merged.Last, merged.keyAt, inner.Whole = over.Origin, over.Last, over.keyAt, nil
	for key, field := range over.Entries() {
		if whole := under.fields[key]; slices.Contains(m.Whole, key) && whole.IsMapping() {
			whole = whole.clone()
			for name, replacement := range field.Entries() {
				whole.set(name, replacement)
			}
			merged.set(key, whole)
		} else {
			merged.set(key, inner.Of(under.fields[key], field))
		}
	}
	return merged
}

// IsEmpty reports whether the value is absent, false, zero, or has nothing in it.
func (v *Value) IsEmpty() bool {
	if v == nil {
		return true
	}
	if !v.Node.IsScalar() {
		return len(v.Items)+len(v.keys) == 0
	}
	text := strings.ToLower(v.String())
	return text == "" || v.Node.Tag == "!!bool" && text == "false" || v.Node.Tag == "!!int" && text == "0"
}
