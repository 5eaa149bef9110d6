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

// Document is a YAML or JSON file.
type Document struct {
	// Top is absent where Err is set, but has the path even then.
	Top Node
	// Text is set even if the file does not parse.
	Text []byte
	Err  *source.Error
}

// Read reads a file of the project.
func (p *Project) Read(name string) Document {
	id, name := contentID(p.Tree, name)
	document := remember(&p.cache.documents, id, func() Document { return parse(p.Tree, name) })
	document.Top.Path, document.Err = name, document.Err.In(name)
	return document
}

// parse leaves the paths empty, since files with equal content share the result.
func parse(tree fs.FS, name string) Document {
	data, err := fs.ReadFile(tree, name)
	if err != nil {
		return Document{Err: source.ErrorAt(0, source.WithoutPath(err))}
	}
	text := source.Text(data)
	if len(text) > maxDocument {
		return Document{Text: text, Err: source.ErrorAt(0, source.Limit("the file is larger than the limit of %d MiB", maxDocument>>20))}
	}
	var repeated *source.Error
	reader := yamlnode.Reader{Limits: limits, Visit: func(node *yaml.Node) {
		repeated = cmp.Or(repeated, yamlnode.RepeatedKey(node))
		spreadAnchor(node)
	}}
	top, invalid := reader.First(string(text))
	if top.Exists() && !top.IsMapping() {
		invalid = source.ErrorAt(top.Line, errors.New("the file is not a mapping"))
	}
	if first := cmp.Or(invalid, repeated); first != nil {
		return Document{Text: text, Err: first}
	}
	return Document{Text: text, Top: Node{Node: top}}
}

// spreadAnchor gives a node's anchor to the collections in it, which a merge key can share too.
func spreadAnchor(node *yaml.Node) {
	for _, child := range node.Content {
		if node.Anchor != "" && child.Anchor == "" && child.Kind != yaml.ScalarNode {
			child.Anchor = node.Anchor
			spreadAnchor(child)
		}
	}
}

// Node is a YAML value that knows its file. The zero Node is absent, and has no children.
type Node struct {
	yamlnode.Node
	Path string
}

// Written reports whether the node is there, even as null.
func (n Node) Written() bool { return n.Node.Node != nil }

// Is reports whether the node is there, is not null, and has this kind.
func (n Node) Is(kind yaml.Kind) bool { return n.Exists() && n.Kind == kind }

// Child returns an item of a sequence, or one of a mapping's keys and values in turn.
func (n Node) Child(index int) Node { return Node{yamlnode.Node{Node: n.Content[index]}, n.Path} }

// Entries yields a mapping's keys and values.
func (n Node) Entries() iter.Seq2[Node, Node] {
	return func(yield func(Node, Node) bool) {
		for i := 0; n.Is(yaml.MappingNode) && i < len(n.Content); i += 2 {
			if !yield(n.Child(i), n.Child(i+1)) {
				return
			}
		}
	}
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

// At returns where the node is.
func (n Node) At() release.Location {
	if !n.Written() {
		return release.Location{}
	}
	at := release.Location{Path: n.Path, Line: n.Line, Column: n.Column}
	if n.Kind == yaml.ScalarNode && n.Style == 0 && n.Anchor == "" && !strings.Contains(n.Value, " ") {
		at.EndColumn = n.Column + utf8.RuneCountInString(n.Value)
	}
	return at
}
