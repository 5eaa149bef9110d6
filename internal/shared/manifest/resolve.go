package manifest

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/helmguard/helmguard/internal/shared/source"
)

// The limits of one file. The node count includes what aliases repeat.
const (
	MaxNodes = 2_000_000
	MaxDepth = 200
	// maxAliased bounds, in nodes and in 64 bytes of text, what aliases add to a document.
	maxAliased = 100_000
)

// comparisonsPerValue is how many keys kustomize compares in the time that it takes for one value.
const comparisonsPerValue = 256

var (
	errTooManyValues = source.Limit("it has more values than the limit of %d", MaxNodes)
	errSelfAlias     = errors.New("an alias is inside its own anchor")
)

// resolver replaces aliases and merge keys in place. An alias becomes the node
// of its anchor, and so has the anchor's position.
type resolver struct {
	offset  int
	budget  *int
	aliased int
	// comparisons counts the pairs in each collection, which kustomize searches from its start.
	comparisons int
	// sizes holds each finished anchor's expanded size.
	sizes map[*yaml.Node]int
	fault *Fault
	odd   *Fault
}

func (r *resolver) fail(line int, err error) {
	if r.fault == nil {
		r.fault = NewFault(line, err)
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
		r.fail(node.Line, errTooManyValues)
	case depth > MaxDepth:
		r.fail(node.Line, source.Limit("it nests deeper than the limit of %d levels", MaxDepth))
	}
	for i := 0; i < len(node.Content) && r.fault == nil; i++ {
		node.Content[i] = r.resolve(node.Content[i], depth+1)
	}
	r.comparisons += len(node.Content) * len(node.Content)
	if node.Kind == yaml.ScalarNode {
		r.checkScalar(node)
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
		r.fail(node.Line, errSelfAlias)
	} else if r.aliased > maxAliased {
		r.fail(node.Line, source.Limit("its aliases expand to more than the limit of %d values", maxAliased))
	}
	return node.Alias
}

// checkScalar finds the values that JSON cannot hold, or that are not what their tag says.
func (r *resolver) checkScalar(node *yaml.Node) {
	if r.odd != nil || node.Tag != "!!float" && node.Style&yaml.TaggedStyle == 0 {
		return
	}
	var value any
	err := node.Decode(&value)
	if number, _ := value.(float64); math.IsInf(number, 0) || math.IsNaN(number) {
		r.odd = &Fault{Line: node.Line, Reason: "JSON has no number for .inf and .nan: quote it"}
	} else if err != nil {
		r.odd = &Fault{Line: node.Line, Reason: "a value is not of the type that its tag names"}
	}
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
