package resourceset

import (
	"fmt"
	"hash/adler32"
	"maps"
	"slices"
	"strconv"
	"strings"

	kubeyaml "sigs.k8s.io/yaml"

	"github.com/helmguard/helmguard/internal/shared/manifest"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
)

// maxPermutations is the operator's own limit.
const maxPermutations = 10_000

// Provider is a ResourceSet with its own inputs, or a ResourceSetInputProvider with those that it exports.
type Provider struct {
	manifest.Meta
	Inputs []yamlnode.Node
}

// input is the template language's own untyped data.
type input = map[string]any

// combine mirrors inputs.Combine of flux-operator v0.58. The providers are in its order.
func combine(strategy yamlnode.Node, providers []Provider) ([]input, error) {
	var names []string
	var exported [][]input
	for _, provider := range providers {
		inputs, err := provider.export()
		if err != nil {
			return nil, err
		}
		if len(inputs) > 0 || strategy.True("includeEmptyProviders") {
			names, exported = append(names, templateKey(provider.Name)), append(exported, inputs)
		}
	}
	if strategy.Text("name") != "Permute" || len(exported) == 0 {
		return slices.Concat(exported...), nil
	}
	return permute(names, exported)
}

func (p Provider) export() ([]input, error) {
	inputs := make([]input, len(p.Inputs))
	for i, node := range p.Inputs {
		if inputs[i] = (input{}); node.IsMapping() && kubeyaml.Unmarshal([]byte(node.Flow()), &inputs[i]) != nil {
			return nil, ErrUnsupported
		}
		inputs[i]["provider"] = input{"apiVersion": p.APIVersion, "kind": p.Kind, "name": p.Name, "namespace": p.Namespace}
	}
	return inputs, nil
}

// permute gives each choice of one input from every provider, under the provider's name. Its id is a checksum of the positions.
func permute(names []string, exported [][]input) ([]input, error) {
	choices, ids := []input{{}}, []string{""}
	for n, inputs := range exported {
		if len(choices)*len(inputs) > maxPermutations {
			return nil, fmt.Errorf("its inputs have more than the %d permutations that the operator takes", maxPermutations)
		}
		shorter, shorterIDs := choices, ids
		choices, ids = nil, nil
		for c, choice := range shorter {
			for i, one := range inputs {
				longer := maps.Clone(choice)
				longer[names[n]] = one
				choices, ids = append(choices, longer), append(ids, fmt.Sprintf("%s/%s=%d", shorterIDs[c], names[n], i))
			}
		}
	}
	for i, choice := range choices {
		choice["id"] = strconv.FormatUint(uint64(adler32.Checksum([]byte(ids[i][1:]))), 10)
	}
	return choices, nil
}

// templateKey mirrors NormalizeKeyForTemplate, for the characters that an object's name can have.
func templateKey(name string) string {
	return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return r == '-' || r == '.' }), "_")
}
