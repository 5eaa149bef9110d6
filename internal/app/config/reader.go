package config

import (
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/helmguard/helmguard/internal/app/suggest"
)

// maxNodes stops aliases from multiplying a small file.
const maxNodes = 200_000

// maxErrors is as many as are useful to read.
const maxErrors = 20

// reader walks YAML nodes, and collects faults with their lines.
type reader struct {
	name    string
	errs    []error
	visited int
}

// handlers read the values of a mapping, by key.
type handlers map[string]func(*yaml.Node)

func (r *reader) fail(node *yaml.Node, format string, args ...any) {
	if len(r.errs) < maxErrors {
		r.errs = append(r.errs, fmt.Errorf("%s:%d: %s", r.name, node.Line, fmt.Sprintf(format, args...)))
	}
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

// expect resolves an alias, and returns nil for a null or a node of another kind.
func (r *reader) expect(node *yaml.Node, kind yaml.Kind, what string) *yaml.Node {
	if r.visited++; r.visited > maxNodes {
		r.fail(node, "the file has more than %d values", maxNodes)
		return nil
	}
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if isNull(node) {
		return nil
	}
	if node.Kind != kind {
		r.fail(node, "expected %s", what)
		return nil
	}
	return node
}

func (r *reader) text(node *yaml.Node) string {
	if node = r.expect(node, yaml.ScalarNode, "a single value"); node == nil {
		return ""
	}
	return node.Value
}

func (r *reader) entries(node *yaml.Node, visit func(key, value *yaml.Node)) {
	r.mergedEntries(node, map[*yaml.Node]bool{}, visit)
}

// mergedEntries visits what `<<` brings first, so that the mapping's own keys win.
func (r *reader) mergedEntries(node *yaml.Node, merged map[*yaml.Node]bool, visit func(key, value *yaml.Node)) {
	if node = r.expect(node, yaml.MappingNode, "keys with values"); node == nil || merged[node] {
		return
	}
	merged[node] = true
	for pair := range slices.Chunk(node.Content, 2) {
		if pair[0].ShortTag() == "!!merge" {
			r.mergedEntries(pair[1], merged, visit)
		}
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0]
		if seen[key.Value] {
			r.fail(key, "key %q is written twice: merge the two", key.Value)
		} else if key.ShortTag() != "!!merge" {
			visit(key, pair[1])
		}
		seen[key.Value] = true
	}
}

func (r *reader) fields(node *yaml.Node, known handlers) {
	r.entries(node, func(key, value *yaml.Node) {
		if handle := known[key.Value]; handle != nil {
			handle(value)
		} else {
			r.fail(key, "unknown key %q: %s", key.Value, suggest.Hint(key.Value, slices.Sorted(maps.Keys(known))))
		}
	})
}

func list[T any](r *reader, node *yaml.Node, read func(*yaml.Node) T) []T {
	if node = r.expect(node, yaml.SequenceNode, "a list, such as [a, b]"); node == nil {
		return nil
	}
	items := make([]T, len(node.Content))
	for i, item := range node.Content {
		items[i] = read(item)
	}
	return items
}
