package manifest

import (
	"errors"
	"math"

	"go.yaml.in/yaml/v3"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
)

// limits are those of one file.
var limits = yamlnode.Limits{Values: 2_000_000, Depth: 200, Aliased: 100_000}

// comparisonsPerValue is how many keys kustomize compares in the time that it takes for one value.
const comparisonsPerValue = 256

// reader notes, while it reads, what a document means for kustomize.
type reader struct {
	yamlnode.Reader
	// comparisons counts the pairs in each collection, which kustomize searches from its start.
	comparisons int
	jsonErr     *source.Error
}

func newReader() *reader {
	r := &reader{}
	r.Limits, r.Visit = limits, r.visit
	return r
}

func (r *reader) visit(node *yaml.Node) {
	r.comparisons += len(node.Content) * len(node.Content)
	if r.jsonErr == nil {
		r.jsonErr = notJSON(node)
	}
	// Nodes are printed again, in other places than they were written.
	node.Anchor, node.HeadComment, node.LineComment, node.FootComment = "", "", "", ""
}

// notJSON says why a node may not survive the conversion to JSON, or is nil.
func notJSON(node *yaml.Node) *source.Error {
	if node.Kind == yaml.ScalarNode && (node.Tag == "!!float" || node.Style&yaml.TaggedStyle != 0) {
		var value any
		err := node.Decode(&value)
		if number, _ := value.(float64); math.IsInf(number, 0) || math.IsNaN(number) {
			return source.ErrorAt(node.Line, errors.New("JSON has no number for .inf and .nan: quote it"))
		} else if err != nil {
			return source.ErrorAt(node.Line, errors.New("a value is not of the type that its tag names"))
		}
	}
	for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
		if key := node.Content[i]; key.Tag != "!!str" && key.Tag != "!!merge" {
			return source.ErrorAt(key.Line, errors.New("a key is not a string: quote it"))
		}
	}
	return yamlnode.RepeatedKey(node)
}
