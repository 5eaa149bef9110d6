package config

import (
	"encoding/json"
	"strings"

	ctyyaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/helmguard/helmguard/internal/shared/source"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
)

// dataLimits allows little depth because cty's JSON decoder reads each level anew.
var dataLimits = yamlnode.Limits{Values: 1_000_000, Depth: 100}

// Data is decoded YAML or JSON.
type Data struct {
	Valid bool
	Value cty.Value
	// Positions has the lines of the values. It may be absent. Of equal keys, the last counts.
	Positions yamlnode.Node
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
	reader := yamlnode.Reader{Limits: dataLimits, MergeInPlace: true}
	positions, err := reader.First(text)
	data.Positions, data.Nodes = positions, reader.Values()
	switch {
	case yamlnode.Unbounded(err):
		data.Limit = source.Limit("YAML or JSON is not decoded, since %s", err.Reason)
		return data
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
	decoded, refusal := decode.Call([]cty.Value{cty.StringVal(text)})
	data.Value, data.Valid = decoded, refusal == nil
	return data
}
