package config

import (
	"encoding/json"
	"strings"

	ctyyaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	"go.yaml.in/yaml/v3"

	"github.com/helmguard/helmguard/internal/shared/source"
)

const (
	// maxDataNesting is low because cty's JSON decoder reads each level anew.
	maxDataNesting = 100
	maxDataNodes   = 1_000_000
)

// Data is decoded YAML or JSON.
type Data struct {
	Valid bool
	Value cty.Value
	// Positions has the lines of the values. It may be nil.
	Positions *yaml.Node
	// Nodes counts the values, with aliases written out.
	Nodes int
	// Limit is the limit that the text exceeds.
	Limit error
}

// Decode reads the argument of yamldecode or jsondecode. Terraform's own
// libraries give the values, and a second parse their positions.
func Decode(isYAML bool, text string) *Data {
	data := &Data{}
	if data.Limit = exceededLimit([]byte(text), nil); data.Limit != nil {
		return data
	}
	var document yaml.Node
	switch err := yaml.Unmarshal([]byte(text), &document); {
	case err == nil && len(document.Content) == 1:
		data.Positions = document.Content[0]
		data.measure(data.Positions, 0)
	case err != nil && (isYAML || strings.Count(text, "[")+strings.Count(text, "{") > maxNesting):
		// What cannot be measured is not handed to a decoder that has no limits.
		if !isYAML && json.Valid([]byte(text)) {
			data.Limit = source.Limit("JSON that YAML cannot read has more than the limit of %d brackets", maxNesting)
		}
		return data
	}
	decode := stdlib.JSONDecodeFunc
	if isYAML {
		decode = ctyyaml.YAMLDecodeFunc
	}
	if data.Limit == nil {
		var err error
		data.Value, err = decode.Call([]cty.Value{cty.StringVal(text)})
		data.Valid = err == nil
	}
	return data
}

func (d *Data) measure(node *yaml.Node, depth int) {
	switch d.Nodes++; {
	case d.Limit != nil:
	case depth > maxDataNesting:
		d.Limit = source.Limit("YAML or JSON nests deeper than the limit of %d levels", maxDataNesting)
	case d.Nodes > maxDataNodes:
		d.Limit = source.Limit("YAML or JSON has more than the limit of %d values, with its aliases written out", maxDataNodes)
	case node.Alias != nil:
		d.measure(node.Alias, depth+1)
	default:
		for _, child := range node.Content {
			d.measure(child, depth+1)
		}
	}
}
