package chart

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/strvals"

	"github.com/helmguard/helmguard/internal/shared/pair"
	"github.com/helmguard/helmguard/release"
)

// mergeLayers returns a release's values as Helm takes them.
func mergeLayers(layers []release.Values) (map[string]any, error) {
	values := map[string]any{}
	for _, given := range layers {
		layer, err := chartutil.ReadValues(given.YAML)
		if err != nil {
			return nil, errors.New("some of the release's values are not a YAML mapping")
		}
		merge(values, layer)
		if strvals.ParseInto(given.Set, values) != nil || strvals.ParseIntoString(given.SetString, values) != nil {
			return nil, errors.New("one of the values that the release sets by name is malformed")
		}
	}
	return values, nil
}

// Path is the keys that lead to one of a release's values. The zero Path is the top.
type Path string

const keySeparator = "\x00"

// Child returns the path of a key under p.
func (p Path) Child(key string) Path { return p + keySeparator + Path(key) }

// Split returns the path that p lies under, and its last key.
func (p Path) Split() (parent Path, key string) {
	i := strings.LastIndex(string(p), keySeparator)
	return p[:max(i, 0)], string(p[i+1:])
}

// Under reports whether p lies below another path.
func (p Path) Under(parent Path) bool { return strings.HasPrefix(string(p), string(parent.Child(""))) }

// Keys returns the keys from the top.
func (p Path) Keys() []string { return strings.Split(string(p), keySeparator)[1:] }

// String joins the keys with dots.
func (p Path) String() string { return strings.Join(p.Keys(), ".") }

// Values are a release's merged values: each scalar, list and empty mapping, in JSON.
type Values map[Path]string

// ReadValues merges layers of values.
func ReadValues(layers []release.Values) (Values, error) {
	merged, err := mergeLayers(layers)
	values := Values{}
	values.add("", merged)
	return values, err
}

func (v Values) add(at Path, table map[string]any) {
	for key, value := range table {
		if inner, ok := value.(map[string]any); ok && len(inner) > 0 {
			v.add(at.Child(key), inner)
		} else {
			text, _ := json.Marshal(value) // Helm has read it through JSON.
			v[at.Child(key)] = string(text)
		}
	}
}

// Text returns the string at a path, or "".
func (v Values) Text(at Path) (text string) {
	_ = json.Unmarshal([]byte(v[at]), &text)
	return text
}

// Differences returns, sorted, the paths at which two sets of values differ.
func (v Values) Differences(other Values) []Path {
	return slices.DeleteFunc(pair.Keys(v, other), func(at Path) bool { return v[at] == other[at] })
}

// Layer returns the values as a single layer.
func (v Values) Layer() release.Values {
	merged := map[string]any{}
	for _, at := range slices.Sorted(maps.Keys(v)) {
		var value any = json.RawMessage(v[at])
		for _, key := range slices.Backward(at.Keys()) {
			value = map[string]any{key: value}
		}
		merge(merged, value.(map[string]any))
	}
	text, _ := json.Marshal(merged) // Each part is JSON already.
	return release.Values{YAML: text}
}

// merge works as Helm does for several values files: a null stays, to remove the chart's default later.
func merge(into, layer map[string]any) {
	for key, value := range layer {
		old, wasTable := into[key].(map[string]any)
		if table, isTable := value.(map[string]any); isTable && wasTable {
			merge(old, table)
		} else {
			into[key] = value
		}
	}
}
