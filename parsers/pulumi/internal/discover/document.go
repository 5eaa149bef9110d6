package discover

import (
	"cmp"
	"errors"
	"io/fs"
	"iter"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
	"github.com/helmguard/helmguard/release"
)

const maxDocument = 8 << 20

var limits = yamlnode.Limits{Values: 2_000_000, Depth: 200}

// Error is a fault in one of a project's files.
type Error struct {
	At release.Location
	// Reason is a clause that quotes no value.
	Reason string
	// Limit is set where the cause is a limit of helmguard, and Pulumi may take the file.
	Limit bool
}

// NewError places an error, whose text must quote no value.
func NewError(at release.Location, err error) *Error {
	return &Error{At: at, Reason: err.Error(), Limit: errors.Is(err, source.ErrLimit)}
}

func (e *Error) Error() string { return e.At.String() + ": " + e.Reason }

// Document is a YAML or JSON file.
type Document struct {
	Root Node
	Text []byte
}

type parsed struct {
	root *yaml.Node
	text []byte
	err  *Error
}

// Document reads a file. Its text is set even if it does not parse.
func (c *Cache) Document(tree fs.FS, name string) (*Document, *Error) {
	id, name := contentID(tree, name)
	file := c.documents.get(id, func() parsed { return parse(tree, name) })
	document := &Document{Root: Node{file.root, name}, Text: file.text}
	if file.err != nil {
		return document, &Error{At: release.Location{Path: name, Line: file.err.At.Line}, Reason: file.err.Reason, Limit: file.err.Limit}
	}
	return document, nil
}

func parse(tree fs.FS, name string) parsed {
	data, err := fs.ReadFile(tree, name)
	if pathErr := new(fs.PathError); errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	if err != nil {
		return parsed{err: NewError(release.Location{}, err)}
	}
	file := parsed{text: source.Text(data)}
	if len(file.text) > maxDocument {
		file.err = NewError(release.Location{}, source.Limit("the file is larger than the limit of %d MiB", maxDocument>>20))
		return file
	}
	var repeated *yamlnode.Error
	reader := yamlnode.Reader{Limits: limits, Visit: func(node *yaml.Node) { repeated = cmp.Or(repeated, yamlnode.RepeatedKey(node)) }}
	top, invalid := reader.First(string(file.text))
	if top.Exists() && !top.IsMapping() {
		invalid = &yamlnode.Error{Line: top.Line, Reason: "the file is not a mapping"}
	}
	if invalid = cmp.Or(invalid, repeated); invalid != nil {
		file.err = &Error{At: release.Location{Line: invalid.Line}, Reason: invalid.Reason, Limit: invalid.Limit}
	} else if top.Exists() {
		file.root = top.Node
	}
	return file
}

// Node is a place in a document. The zero Node is absent, and has no children.
type Node struct {
	*yaml.Node
	Path string
}

// Child returns a node of the same document, with an alias followed.
func (n Node) Child(node *yaml.Node) Node {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	return Node{node, n.Path}
}

// Is reports whether the node is there, is not null, and has this kind.
func (n Node) Is(kind yaml.Kind) bool { return n.Node != nil && n.Kind == kind && n.Tag != "!!null" }

// Entries yields a mapping's keys and values, those of merge keys last.
func (n Node) Entries() iter.Seq2[Node, Node] {
	return func(yield func(Node, Node) bool) { n.entries(yield) }
}

func (n Node) entries(yield func(Node, Node) bool) bool {
	if !n.Is(yaml.MappingNode) {
		return true
	}
	var merged []Node
	for i := 0; i+1 < len(n.Content); i += 2 {
		key, value := n.Child(n.Content[i]), n.Child(n.Content[i+1])
		if key.Tag == "!!merge" {
			merged = append(value.Items(), value)
		} else if !yield(key, value) {
			return false
		}
	}
	for _, mapping := range merged {
		if !mapping.entries(yield) {
			return false
		}
	}
	return true
}

// Items returns a sequence's elements.
func (n Node) Items() []Node {
	if !n.Is(yaml.SequenceNode) {
		return nil
	}
	items := make([]Node, len(n.Content))
	for i, item := range n.Content {
		items[i] = n.Child(item)
	}
	return items
}

// Get returns the value of a key of Pulumi's own, whose case does not matter.
func (n Node) Get(name string) Node {
	for key, value := range n.Entries() {
		if strings.EqualFold(key.Value, name) {
			return value
		}
	}
	return Node{}
}

// Text returns a scalar's text, and "" for anything else.
func (n Node) Text() string {
	if !n.Is(yaml.ScalarNode) {
		return ""
	}
	return n.Value
}

// At returns where the node is.
func (n Node) At() release.Location {
	if n.Node == nil {
		return release.Location{}
	}
	at := release.Location{Path: n.Path, Line: n.Line, Column: n.Column}
	if n.Kind == yaml.ScalarNode && n.Style == 0 && n.Anchor == "" && !strings.Contains(n.Value, " ") {
		at.EndColumn = n.Column + utf8.RuneCountInString(n.Value)
	}
	return at
}
