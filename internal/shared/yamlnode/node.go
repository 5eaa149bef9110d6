package yamlnode

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/helmguard/helmguard/release"
)

// Node is a YAML value without aliases or merge keys. Where an alias stood is its
// anchor's value, whose Alias field is the alias as it was written. The zero Node is
// absent. Nodes are shared, and must not be changed.
type Node struct{ *yaml.Node }

// Exists reports whether the node is there and not null.
func (n Node) Exists() bool { return n.Node != nil && n.Tag != "!!null" }

// IsMapping reports whether the node has keys.
func (n Node) IsMapping() bool { return n.Node != nil && n.Kind == yaml.MappingNode }

// IsScalar reports whether the node is a single value, or null.
func (n Node) IsScalar() bool { return n.Node != nil && n.Kind == yaml.ScalarNode }

// Get follows mapping keys.
func (n Node) Get(path ...string) Node {
	for _, key := range path {
		_, n = n.Entry(key)
	}
	return n
}

// Entry returns the key and the value of one mapping entry.
func (n Node) Entry(name string) (key, value Node) {
	if n.IsMapping() {
		for i := 0; i+1 < len(n.Content); i += 2 {
			if n.Content[i].Value == name {
				return Node{n.Content[i]}, Node{n.Content[i+1]}
			}
		}
	}
	return Node{}, Node{}
}

// Text returns the scalar at a path, or "".
func (n Node) Text(path ...string) string {
	if n = n.Get(path...); n.Exists() {
		return n.Value
	}
	return ""
}

// True reports whether the value at a path is true, in YAML 1.1's spellings too.
func (n Node) True(path ...string) bool {
	switch strings.ToLower(n.Text(path...)) {
	case "true", "yes", "on", "y":
		return true
	default:
		return false
	}
}

// Items returns the sequence at a path.
func (n Node) Items(path ...string) []Node {
	if n = n.Get(path...); n.Node == nil || n.Kind != yaml.SequenceNode {
		return nil
	}
	items := make([]Node, len(n.Content))
	for i, item := range n.Content {
		items[i] = Node{item}
	}
	return items
}

// Texts returns the sequence of scalars at a path.
func (n Node) Texts(path ...string) []string {
	var texts []string
	for _, item := range n.Items(path...) {
		texts = append(texts, item.Text())
	}
	return texts
}

// Entries yields the keys and values of a mapping.
func (n Node) Entries() iter.Seq2[string, Node] {
	return func(yield func(string, Node) bool) {
		for i := 0; n.IsMapping() && i+1 < len(n.Content); i += 2 {
			if !yield(n.Content[i].Value, Node{n.Content[i+1]}) {
				return
			}
		}
	}
}

// Walk visits every scalar value with the nearest key above it.
func (n Node) Walk(visit func(key string, scalar Node)) { n.walk("", visit) }

func (n Node) walk(key string, visit func(string, Node)) {
	switch {
	case n.Node == nil:
	case n.IsScalar():
		visit(key, n)
	case n.IsMapping():
		for name, value := range n.Entries() {
			value.walk(name, visit)
		}
	default:
		for _, item := range n.Content {
			Node{item}.walk(key, visit)
		}
	}
}

// With returns a copy of a mapping with value at a path, each of whose keys comes
// last in its mapping. An absent value takes the key out.
func (n Node) With(value Node, path ...string) Node {
	if len(path) == 0 {
		return value
	}
	changed := &yaml.Node{Kind: yaml.MappingNode, Tag: "!!map"}
	for i := 0; n.IsMapping() && i+1 < len(n.Content); i += 2 {
		if n.Content[i].Value != path[0] {
			changed.Content = append(changed.Content, n.Content[i], n.Content[i+1])
		}
	}
	if child := n.Get(path[0]).With(value, path[1:]...); child.Node != nil {
		changed.Content = append(changed.Content, String(path[0]).Node, child.Node)
	}
	return Node{changed}
}

// Equal reports whether two nodes have the same content. It is quick for the parts that they share.
func (n Node) Equal(other Node) bool {
	if n.Node == other.Node || n.Node == nil || other.Node == nil {
		return n.Node == other.Node
	}
	return n.Kind == other.Kind && n.Tag == other.Tag && n.Style == other.Style && n.Value == other.Value &&
		slices.EqualFunc(n.Content, other.Content, func(a, b *yaml.Node) bool { return Node{a}.Equal(Node{b}) })
}

// String returns a string scalar.
func String(text string) Node {
	return Node{&yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}}
}

// Flow returns the node as one line of YAML that keeps each scalar's type. It is
// JSON wherever the node's scalars are.
func (n Node) Flow() string { return string(n.appendFlow(nil)) }

func (n Node) appendFlow(out []byte) []byte {
	switch {
	case !n.Exists():
		return append(out, "null"...)
	case n.IsScalar() && n.Style == 0 && (n.Tag == "!!int" || n.Tag == "!!bool" || n.Tag == "!!float"):
		return append(out, n.Value...)
	case n.IsScalar() && n.Style&yaml.TaggedStyle != 0 && slices.Contains([]string{"!!int", "!!bool", "!!float", "!!binary", "!!timestamp"}, n.Tag):
		return strconv.AppendQuote(append(out, n.Tag+" "...), n.Value)
	case n.IsScalar():
		// Go's escapes are a subset of YAML's.
		return strconv.AppendQuote(out, n.Value)
	}
	brackets := "[]"
	if n.IsMapping() {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for i, child := range n.Content {
		if n.IsMapping() && i%2 == 1 {
			out = append(out, ": "...)
		} else if i > 0 {
			out = append(out, ", "...)
		}
		out = Node{child}.appendFlow(out)
	}
	return append(out, brackets[1])
}

// Location returns where the node is written, given the path of its file.
func (n Node) Location(path string) release.Location {
	at := release.Location{Path: path, Line: n.Line, Column: n.Column}
	if n.IsScalar() && n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) == 0 {
		at.EndColumn = n.Column + utf8.RuneCountInString(n.Value)
		if n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
			at.EndColumn += len(`""`)
		}
	}
	return at
}
