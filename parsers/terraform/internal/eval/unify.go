package eval

import (
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/helmguard/helmguard/parsers/terraform/internal/value"
)

// The elements of a list, a set or a map have one type, so Terraform turns numbers
// and booleans that lie beside a string into strings.

func isString(v value.Value) bool {
	scalar, ok := v.Shape.(value.Scalar)
	_, isText := v.Shape.(value.Text)
	return isText || ok && scalar.Type() == cty.String
}

func stringified(v value.Value) value.Value {
	if s, known := v.AsString(); known {
		return v.With(value.String(s).Shape)
	}
	return v
}

// unified returns a copy of the items.
func unified(items []value.Value) []value.Value {
	items = slices.Clone(items)
	if slices.ContainsFunc(items, isString) {
		for i, item := range items {
			items[i] = stringified(item)
		}
	}
	return items
}

// unifiedMap evaluates the other entries only for one that is a number or a boolean.
func (e Env) unifiedMap(table *value.Map) *value.Map {
	hasString := sync.OnceValue(func() bool {
		return slices.ContainsFunc(table.Keys(), func(name string) bool { return isString(table.Entries[name].Value()) })
	})
	return e.MapValues(table, func(v value.Value) value.Value {
		if _, isScalar := v.Shape.(value.Scalar); isScalar && !isString(v) && hasString() {
			return stringified(v)
		}
		return v
	})
}
