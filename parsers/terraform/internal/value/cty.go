package value

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
)

// Cty returns v for cty's functions, and false unless it is wholly known.
func (m *Meter) Cty(v Value) (cty.Value, bool) {
	m.Spend(1)
	switch shape := v.Shape.(type) {
	case nil:
		return cty.NullVal(cty.DynamicPseudoType), true
	case Scalar:
		if shape.Type() == cty.String {
			m.SpendBytes(len(shape.AsString()))
		}
		return shape.Value, true
	case List:
		items := make([]cty.Value, len(shape.Items))
		for i, item := range shape.Items {
			var known bool
			if items[i], known = m.Cty(item); !known {
				return cty.NilVal, false
			}
		}
		if shape.IsSet && len(items) > 0 && cty.CanSetVal(items) {
			return cty.SetVal(items), true
		}
		return cty.TupleVal(items), true
	case *Map:
		attributes := make(map[string]cty.Value, len(shape.Entries))
		for _, name := range shape.Keys() {
			var known bool
			if attributes[name], known = m.Cty(shape.Entries[name].Value()); !known {
				return cty.NilVal, false
			}
		}
		return cty.ObjectVal(attributes), shape.Rest == nil
	default:
		return cty.NilVal, false
	}
}

// FromCty converts a value of cty. If origin is set, it gives the trace of each string.
func (m *Meter) FromCty(v cty.Value, origin func(text string) *Trace) Value {
	m.Spend(1)
	if origin == nil {
		origin = func(string) *Trace { return nil }
	}
	switch t := v.Type(); {
	case !v.IsKnown():
		return Impure("unknown")
	case v.IsNull():
		return Value{}
	case t == cty.String:
		m.SpendBytes(len(v.AsString()))
		return Value{Shape: Scalar{v}, Trace: origin(v.AsString())}
	case t.IsPrimitiveType():
		CheckNumber(v)
		return Value{Shape: Scalar{v}}
	case t.IsMapType() || t.IsObjectType():
		entries := map[string]*Entry{}
		for name, element := range v.AsValueMap() {
			entries[name] = &Entry{KeyTrace: origin(name), value: m.FromCty(element, origin)}
		}
		return MapOf(entries)
	default:
		list := List{IsSet: t.IsSetType()}
		for _, element := range v.AsValueSlice() {
			list.Items = append(list.Items, m.FromCty(element, origin))
		}
		return Value{Shape: list}
	}
}

// Set returns the items without duplicates, with known strings in Terraform's order.
func (m *Meter) Set(items []Value) List {
	byKey := map[string]Value{}
	for _, item := range items {
		key := "~" + m.Symbol(item).Key
		if s, ok := item.AsString(); ok {
			key = " " + s
		}
		if _, seen := byKey[key]; !seen {
			byKey[key] = item
		}
	}
	set := List{IsSet: true}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		set.Items = append(set.Items, byKey[key])
	}
	slices.SortStableFunc(set.Items, func(a, b Value) int {
		x, _ := a.Shape.(Scalar)
		y, _ := b.Shape.(Scalar)
		if x.Type() != cty.Number || y.Type() != cty.Number {
			return 0
		}
		return x.AsBigFloat().Cmp(y.AsBigFloat())
	})
	return set
}

// Convert gives v a variable's type, and the defaults of its optional attributes.
func (m *Meter) Convert(v Value, t cty.Type, defaults *typeexpr.Defaults) Value {
	m.Spend(1)
	if t == cty.DynamicPseudoType {
		return v
	}
	switch shape := v.Shape.(type) {
	case Scalar:
		if converted, ok := v.As(t); ok {
			return v.With(Scalar{converted})
		}
		return Fail("the value is not of type %s", t.FriendlyName()).From(v)
	case *Choice:
		return m.Choose(shape.If, m.Convert(shape.Then, t, defaults), m.Convert(shape.Else, t, defaults)).From(v)
	case *Symbol:
		if t.IsSetType() {
			element := m.sample(v).Value
			return m.Sampled(v, element, element)
		}
	case List:
		if t.IsListType() || t.IsSetType() {
			items := make([]Value, len(shape.Items))
			for i, item := range shape.Items {
				items[i] = m.Convert(item, t.ElementType(), child(defaults, ""))
			}
			if t.IsSetType() {
				return v.With(m.Set(items))
			}
			return v.With(List{Items: items})
		}
	case *Map:
		if t.IsMapType() || t.IsObjectType() {
			return v.With(m.convertMap(shape, t, defaults))
		}
	}
	return v
}

func (m *Meter) convertMap(from *Map, t cty.Type, defaults *typeexpr.Defaults) *Map {
	if t.IsMapType() {
		return m.MapValues(from, func(v Value) Value { return m.Convert(v, t.ElementType(), child(defaults, "")) })
	}
	entries := map[string]*Entry{}
	m.Spend(len(t.AttributeTypes()))
	for name, attribute := range t.AttributeTypes() {
		entries[name] = Lazy(nil, func() Value {
			var v Value
			if from.Entries[name] != nil || from.Rest != nil {
				v = m.Attr(Value{Shape: from}, name)
			}
			if v.IsNull() && defaults != nil {
				if fallback, ok := defaults.DefaultValues[name]; ok {
					v = m.FromCty(fallback, nil).From(v)
				}
			}
			return m.Convert(v, attribute, child(defaults, name))
		})
	}
	return &Map{Entries: entries}
}

func child(defaults *typeexpr.Defaults, name string) *typeexpr.Defaults {
	if defaults == nil {
		return nil
	}
	return defaults.Children[name]
}
