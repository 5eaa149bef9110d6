package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/helmguard/helmguard/internal/app/suggest"
	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
)

// limits stop aliases from multiplying a small file. Without aliases, only the
// file's size and the YAML library's own depth bound it.
var limits = yamlnode.Limits{Values: source.MaxFileSize, Depth: 10_000, Aliased: 2_000_000}

// maxErrors is as many as are useful to read.
const maxErrors = 20

// reader walks YAML nodes, and collects errors with their lines.
type reader struct {
	name string
	errs []error
}

// handlers read the values of a mapping, by key.
type handlers map[string]func(yamlnode.Node)

// fail records an error where a value is used: for an alias, not at its anchor.
func (r *reader) fail(node yamlnode.Node, format string, args ...any) {
	r.failAt(cmp.Or(node.Alias, node.Node).Line, fmt.Sprintf(format, args...))
}

func (r *reader) failAt(line int, reason string) {
	if len(r.errs) < maxErrors {
		r.errs = append(r.errs, fmt.Errorf("%s:%d: %s", r.name, line, reason))
	}
}

// visit checks a mapping before its merge keys are resolved.
func (r *reader) visit(node *yaml.Node) {
	if err := yamlnode.RepeatedKey(node); err != nil {
		r.failAt(err.At.Line, err.Reason+": merge the two")
	}
	for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
		if node.Content[i].Tag == "!!merge" {
			r.expect(yamlnode.Node{Node: node.Content[i+1]}, yaml.MappingNode, "keys with values")
		}
	}
}

// expect reports whether a node is of a kind. Any other but null is an error.
func (r *reader) expect(node yamlnode.Node, kind yaml.Kind, what string) bool {
	if node.Exists() && node.Kind != kind {
		r.failAt(node.Line, "expected "+what)
	}
	return node.Exists() && node.Kind == kind
}

func (r *reader) text(node yamlnode.Node) string {
	r.expect(node, yaml.ScalarNode, "a single value")
	return node.Text()
}

func (r *reader) entries(node yamlnode.Node, visit func(key, value yamlnode.Node)) {
	if r.expect(node, yaml.MappingNode, "keys with values") {
		for entry := range slices.Chunk(node.Content, 2) {
			visit(yamlnode.Node{Node: entry[0]}, yamlnode.Node{Node: entry[1]})
		}
	}
}

func (r *reader) fields(node yamlnode.Node, known handlers) {
	r.entries(node, func(key, value yamlnode.Node) {
		if handle := known[key.Value]; handle != nil {
			handle(value)
		} else {
			r.failAt(key.Line, fmt.Sprintf("unknown key %q: %s", key.Value, suggest.Hint(key.Value, slices.Sorted(maps.Keys(known)))))
		}
	})
}

func list[T any](r *reader, node yamlnode.Node, read func(yamlnode.Node) T) []T {
	if !r.expect(node, yaml.SequenceNode, "a list, such as [a, b]") {
		return nil
	}
	items := make([]T, len(node.Content))
	for i, item := range node.Items() {
		items[i] = read(item)
	}
	return items
}
