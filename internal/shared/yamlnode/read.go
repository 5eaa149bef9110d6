// Package yamlnode reads YAML into nodes that keep their positions. It resolves
// aliases and merge keys, within limits, so that no later walk needs either.
package yamlnode

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/helmguard/helmguard/internal/shared/source"
)

// bytesPerValue is how much text counts as one more value.
const bytesPerValue = 64

// Limits bound what a [Reader] takes.
type Limits struct {
	// Values bounds all that the Reader reads, and Depth its nesting, both with aliases written out.
	Values, Depth int
	// Aliased, unless it is zero, bounds the values that aliases add to one document.
	Aliased int
}

// Reader reads the documents of one file.
type Reader struct {
	Limits Limits
	// Visit, if set, gets each node once: after its children, and before its merge keys are resolved.
	Visit func(*yaml.Node)
	// MergeInPlace puts merged entries where their merge key stood, repeated keys too, for a tool that lets the last one win.
	MergeInPlace bool
	values       int
}

// Values returns how many values have been read, with aliases written out.
func (r *Reader) Values() int { return r.values }

// First returns the first document of a text, or the zero Node if it has none.
func (r *Reader) First(text string) (Node, *source.Error) {
	for root, err := range r.Documents(text, 1) {
		return root, err
	}
	return Node{}, nil
}

// Documents yields the documents of a text that starts at a line of its file. It ends at the first error.
func (r *Reader) Documents(text string, firstLine int) iter.Seq2[Node, *source.Error] {
	return func(yield func(Node, *source.Error) bool) {
		// The library builds the whole tree before anything can count it.
		if strings.Count(text, ",")+strings.Count(text, "\n") > r.Limits.Values {
			yield(Node{}, r.tooManyValues(firstLine))
			return
		}
		decoder := yaml.NewDecoder(strings.NewReader(text))
		d := resolver{Reader: r, offset: firstLine - 1}
		for {
			var document yaml.Node
			if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
				return
			} else if err != nil {
				yield(Node{}, syntaxError(err, text, firstLine))
				return
			}
			d.aliased = 0
			if d.resolve(&document, -1); d.err != nil {
				yield(Node{}, d.err)
				return
			}
			if len(document.Content) > 0 && !yield(Node{document.Content[0]}, nil) {
				return
			}
		}
	}
}

func (r *Reader) tooManyValues(line int) *source.Error {
	return source.ErrorAt(line, source.Limit("it has more values than the limit of %d", r.Limits.Values))
}

// resolver replaces aliases and merge keys in place.
type resolver struct {
	*Reader
	offset, aliased int
	// anchors holds each anchor whose end has been reached.
	anchors map[*yaml.Node]size
	err     *source.Error
}

type size struct{ values, height int }

// resolve returns the number of levels below the node.
func (r *resolver) resolve(node *yaml.Node, depth int) (height int) {
	node.Line += r.offset
	if node.Kind == yaml.AliasNode {
		return r.alias(node, depth)
	}
	start := r.values
	r.count(node, size{values: 1 + len(node.Value)/bytesPerValue}, depth)
	for i := 0; i < len(node.Content) && r.err == nil; i++ {
		height = max(height, 1+r.resolve(node.Content[i], depth+1))
	}
	if r.err != nil {
		return 0
	}
	if node.Anchor != "" {
		if r.anchors == nil {
			r.anchors = map[*yaml.Node]size{}
		}
		r.anchors[node] = size{r.values - start, height}
	}
	if r.Visit != nil {
		r.Visit(node)
	}
	if node.Kind == yaml.MappingNode {
		r.merge(node)
	}
	return height
}

func (r *resolver) count(node *yaml.Node, s size, depth int) {
	if r.values += s.values; r.values > r.Limits.Values {
		r.err = r.tooManyValues(node.Line)
	} else if depth+s.height > r.Limits.Depth {
		r.err = source.ErrorAt(node.Line, source.Limit("it nests deeper than the limit of %d levels", r.Limits.Depth))
	}
}

func (r *resolver) alias(node *yaml.Node, depth int) (height int) {
	s, ended := r.anchors[node.Alias]
	switch r.aliased += s.values; {
	case !ended:
		r.err = source.ErrorAt(node.Line, errSelfAlias)
	case r.Limits.Aliased > 0 && r.aliased > r.Limits.Aliased:
		r.err = source.ErrorAt(node.Line, source.Limit("its aliases expand to more than the limit of %d values", r.Limits.Aliased))
	default:
		r.count(node, s, depth)
		written := *node
		*node = *written.Alias
		node.Alias = &written
	}
	return s.height
}

// merge resolves the merge keys of a mapping. Its own keys win, and then the first mapping that is merged.
func (r *Reader) merge(mapping *yaml.Node) {
	if !slices.ContainsFunc(mapping.Content, func(n *yaml.Node) bool { return n.Tag == "!!merge" }) {
		return
	}
	var own, merged []*yaml.Node
	taken := map[string]bool{}
	for entry := range slices.Chunk(mapping.Content, 2) {
		if entry[0].Tag != "!!merge" {
			own, taken[entry[0].Value] = append(own, entry...), true
			continue
		}
		for _, from := range append(Node{entry[1]}.Items(), Node{entry[1]}) {
			if from.IsMapping() && r.MergeInPlace {
				own = append(own, from.Content...)
			} else if from.IsMapping() {
				merged = append(merged, from.Content...)
			}
		}
	}
	for entry := range slices.Chunk(merged, 2) {
		if !taken[entry[0].Value] {
			own, taken[entry[0].Value] = append(own, entry...), true
		}
	}
	mapping.Content = own
}

// RepeatedKey returns the first key that a mapping has twice, or nil. It is for a Reader's Visit.
func RepeatedKey(node *yaml.Node) *source.Error {
	if node.Kind != yaml.MappingNode {
		return nil
	}
	seen := map[string]bool{}
	for i := 0; i < len(node.Content); i += 2 {
		key := node.Content[i]
		if seen[key.Value] && key.Tag != "!!merge" {
			return source.ErrorAt(key.Line, fmt.Errorf("key %q is written twice", key.Value))
		}
		seen[key.Value] = true
	}
	return nil
}
