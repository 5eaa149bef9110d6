package appset

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/helmguard/helmguard/internal/shared/token"
	"github.com/helmguard/helmguard/internal/shared/yamlnode"
)

// table is data as templates take it. It does not leave this package.
type table = map[string]any

// parameters are what one Application is generated from.
type parameters struct {
	// values are nested for Go's templates, and else text under keys with dots. They are shared, and never changed.
	values table
	// unseen names the generators that give further values, which are not known.
	unseen []string
	Origin
}

// decode reads a node by YAML 1.1, as Argo CD does.
func decode[T any](node yamlnode.Node) (value T, err error) {
	if node.Node == nil {
		return value, nil
	}
	text, err := yaml.Marshal(node.LastKeyWins().Node)
	if err == nil {
		err = kubeyaml.Unmarshal(text, &value)
	}
	return value, err
}

// clusterKeys are those that the generator of clusters gives.
var clusterKeys = []string{"name", "nameNormalized", "server", "project", "metadata"}

// unknown returns the token for a key that a generator which is not known may give, or "".
func (p parameters) unknown(key string) string {
	first, _, _ := strings.Cut(key, ".")
	if slices.Contains(p.unseen, clustersKind) && slices.Contains(clusterKeys, first) {
		return token.Of(clustersKind + "." + key)
	}
	if i := slices.IndexFunc(p.unseen, func(kind string) bool { return kind != clustersKind }); i >= 0 && key != "" {
		return token.Of(p.unseen[i] + "." + key)
	}
	return ""
}

// text looks up a key with dots.
func (p parameters) text(key string) (string, bool) {
	if value, ok := p.values[key].(string); ok {
		return value, true
	}
	return p.unknown(key), p.unknown(key) != ""
}

// withUnknowns returns a copy of the values, which a template may change, with a token at each of its fields that is not known.
func (p parameters) withUnknowns(fields [][]string) table {
	values := cloned(p.values).(table)
	if p.unseen == nil {
		return values
	}
	// A field that has fields of its own is a mapping.
	for _, keys := range slices.SortedFunc(slices.Values(fields), func(a, b []string) int { return cmp.Compare(len(b), len(a)) }) {
		word, at := p.unknown(strings.Join(keys, ".")), values
		for i := 0; word != "" && at != nil && i < len(keys); i++ {
			if _, has := at[keys[i]]; !has && i == len(keys)-1 {
				at[keys[i]] = word
			} else if !has {
				at[keys[i]] = table{}
			}
			at, _ = at[keys[i]].(table)
		}
	}
	return values
}

func cloned(value any) any {
	switch typed := value.(type) {
	case table:
		copied := make(table, len(typed))
		for key, item := range typed {
			copied[key] = cloned(item)
		}
		return copied
	case []any:
		copied := make([]any, len(typed))
		for i, item := range typed {
			copied[i] = cloned(item)
		}
		return copied
	default:
		return value
	}
}

// flattened returns nested values as text under keys with dots.
func flattened(values table) table {
	flat := table{}
	var add func(key string, value any)
	add = func(key string, value any) {
		switch typed := value.(type) {
		case table:
			for name, item := range typed {
				add(key+"."+name, item)
			}
		case map[string]string:
			for name, item := range typed {
				add(key+"."+name, item)
			}
		case []any:
			for i, item := range typed {
				add(key+"."+strconv.Itoa(i), item)
			}
		default:
			flat[key] = fmt.Sprint(value)
		}
	}
	for key, value := range values {
		add(key, value)
	}
	return flat
}

// merged lays values over others. Choose decides between two that are no mappings.
func merged(base, over table, choose func(base, over any) any) table {
	result := table{}
	maps.Copy(result, base)
	for key, value := range over {
		result[key] = mergedValue(base[key], value, choose)
	}
	return result
}

func mergedValue(base, over any, choose func(base, over any) any) any {
	switch typed := over.(type) {
	case table:
		if inner, ok := base.(table); ok {
			return merged(inner, typed, choose)
		}
	case map[string]string:
		if inner, ok := base.(map[string]string); ok {
			inner = maps.Clone(inner)
			for key, text := range typed {
				if old, has := inner[key]; has {
					text = fmt.Sprint(choose(old, text))
				}
				inner[key] = text
			}
			return inner
		}
	}
	return choose(base, over)
}

func overriding(_, over any) any { return over }

// either is for an override that may or may not match.
func either(base, over any) any {
	was, is := fmt.Sprint(base), fmt.Sprint(over)
	if was == is {
		return over
	} else if base == nil {
		was = "nothing"
	}
	return token.Of(token.Plain(was) + " or " + token.Plain(is))
}

// joined returns parameters with other values, and the origins of both.
func (p parameters) joined(other parameters, values table) parameters {
	unseen := slices.Concat(p.unseen, other.unseen)
	return parameters{values, slices.Compact(unseen), Origin{cmp.Or(p.Path, other.Path), slices.Concat(p.Files, other.Files)}}
}
