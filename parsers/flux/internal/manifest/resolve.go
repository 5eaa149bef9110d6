package manifest

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"
)

// The limits of one file. The node count includes what aliases repeat.
const (
	MaxNodes = 2_000_000
	MaxDepth = 200
	// maxAliased bounds, in nodes and in 64 bytes of text, what aliases add to a document.
	maxAliased = 100_000
)

var tooManyValues = fmt.Sprintf("it has more values than the limit of %d", MaxNodes)

// resolver replaces aliases and merge keys in place. An alias becomes the node
// of its anchor, and so has the anchor's position.
type resolver struct {
	offset  int
	budget  *int
	aliased int
	// sizes holds each finished anchor's expanded size.
	sizes map[*yaml.Node]int
	fault *Fault
	odd   *Fault
}

func (r *resolver) fail(line int, format string, args ...any) {
	if r.fault == nil {
		r.fault = &Fault{Line: line, Reason: fmt.Sprintf(format, args...), Limit: true}
	}
}

func (r *resolver) resolve(node *yaml.Node, depth int) *yaml.Node {
	node.Line += r.offset
	if node.Kind == yaml.AliasNode {
		return r.alias(node)
	}
	start := *r.budget
	switch *r.budget -= 1 + len(node.Value)/64; {
	case *r.budget < 0:
		r.fail(node.Line, "%s", tooManyValues)
	case depth > MaxDepth:
		r.fail(node.Line, "it nests deeper than the limit of %d levels", MaxDepth)
	}
	for i := 0; i < len(node.Content) && r.fault == nil; i++ {
		node.Content[i] = r.resolve(node.Content[i], depth+1)
	}
	if node.Kind == yaml.MappingNode && r.fault == nil {
		r.checkKeys(node)
		merge(node)
	}
	if node.Anchor != "" {
		if r.sizes == nil {
			r.sizes = map[*yaml.Node]int{}
		}
		r.sizes[node], node.Anchor = start-*r.budget, ""
	}
	node.HeadComment, node.LineComment, node.FootComment = "", "", ""
	return node
}

func (r *resolver) alias(node *yaml.Node) *yaml.Node {
	size, finished := r.sizes[node.Alias]
	*r.budget -= size
	if r.aliased += size; !finished {
		r.fail(node.Line, "an alias is inside its own anchor")
	} else if r.aliased > maxAliased {
		r.fail(node.Line, "its aliases expand to more than the limit of %d values", maxAliased)
	}
	return node.Alias
}

func (r *resolver) checkKeys(mapping *yaml.Node) {
	seen := map[string]bool{}
	for i := 0; i < len(mapping.Content) && r.odd == nil; i += 2 {
		key := mapping.Content[i]
		switch {
		case key.Tag == "!!merge":
		case key.Tag != "!!str":
			r.odd = &Fault{Line: key.Line, Reason: "a key is not a string: quote it"}
		case seen[key.Value]:
			r.odd = &Fault{Line: key.Line, Reason: fmt.Sprintf("key %q is written twice", key.Value)}
		}
		seen[key.Value] = true
	}
}

func merge(mapping *yaml.Node) {
	if !slices.ContainsFunc(mapping.Content, func(n *yaml.Node) bool { return n.Tag == "!!merge" }) {
		return
	}
	var own, sources []*yaml.Node
	taken := map[string]bool{}
	for entry := range slices.Chunk(mapping.Content, 2) {
		switch {
		case entry[0].Tag != "!!merge":
			own, taken[entry[0].Value] = append(own, entry...), true
		case entry[1].Kind == yaml.SequenceNode:
			sources = append(sources, entry[1].Content...)
		default:
			sources = append(sources, entry[1])
		}
	}
	for _, from := range sources {
		for i := 0; from.Kind == yaml.MappingNode && i+1 < len(from.Content); i += 2 {
			if key := from.Content[i]; !taken[key.Value] {
				own, taken[key.Value] = append(own, key, from.Content[i+1]), true
			}
		}
	}
	mapping.Content = own
}
