package value

import (
	"iter"
	"maps"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// Convert gives v a type, and the defaults of its optional attributes. Unlike cty it keeps the origin
// of each element and evaluates no entry before it is read, so it leaves a collection that does not fit as it is.
func (m *Meter) Convert(v Value, t cty.Type, defaults *typeexpr.Defaults) Value {
	m.Spend(1)
	if t == cty.DynamicPseudoType {
		return v
	}
	converted := v
	switch shape := v.Shape.(type) {
	case nil, Text:
		converted = v.With(shape).Typed(t)
	case Scalar:
		if scalar, ok := v.As(t); ok {
			return v.With(Scalar{scalar})
		}
		return Fail("the value is not of type %s", t.FriendlyName()).From(v)
	case *Choice:
		return m.Choose(shape.If, m.Convert(shape.Then, t, defaults), m.Convert(shape.Else, t, defaults)).From(v)
	case *Symbol:
		if t.IsSetType() {
			element := m.sample(v).Value
			v = m.Sampled(v, element, element)
		}
		return v.With(v.Shape).Typed(t)
	case List:
		converted = m.convertList(v, t, defaults)
	case *Map:
		converted = m.convertMap(v, shape, t, defaults)
	}
	if (v.IsNull() || v.isEmpty() && t.IsCollectionType()) && t.HasDynamicTypes() {
		// With no element to tell, any stands for what the value's own type has there.
		own, known := m.exact(v)
		if converted.Loose = !known; known {
			if own, err := convert.Convert(own, t); err == nil {
				converted.Type = own.Type()
			}
		}
	}
	return converted
}

// Refuses reports whether v certainly cannot be converted to a type.
func (m *Meter) Refuses(v Value, t cty.Type, defaults *typeexpr.Defaults) bool {
	given, known := m.exact(v)
	if !known {
		return false
	}
	if defaults != nil {
		given = defaults.Apply(given)
	}
	_, err := convert.Convert(given, t)
	return err != nil
}

// exact is [Meter.Cty] for a value whose type is known too.
func (m *Meter) exact(v Value) (cty.Value, bool) {
	if _, typed := m.TypeOf(v); !typed {
		return cty.NilVal, false
	}
	return m.Cty(v)
}

func (m *Meter) convertList(list Value, t cty.Type, defaults *typeexpr.Defaults) Value {
	if t.IsTupleType() && t.Length() == len(list.Items()) {
		items := make([]Value, t.Length())
		for i, item := range list.Items() {
			items[i] = m.Convert(item, t.TupleElementType(i), child(defaults, strconv.Itoa(i)))
		}
		return list.With(List{Items: items})
	}
	if !t.IsListType() && !t.IsSetType() {
		return list
	}
	items := mapItems(list.Items(), func(item Value) Value { return m.Convert(item, t.ElementType(), child(defaults, "")) })
	if t.HasDynamicTypes() {
		items = mapItems(items, m.amongPeers(slices.Values(items)))
	}
	if t.IsSetType() {
		items = m.set(items)
	}
	return list.With(List{Items: items}).Typed(t)
}

func (m *Meter) convertMap(v Value, from *Map, t cty.Type, defaults *typeexpr.Defaults) Value {
	if t.IsObjectType() {
		return v.With(m.convertObject(from, t, defaults))
	}
	if !t.IsMapType() {
		return v
	}
	table := m.MapValues(from, func(v Value) Value { return m.Convert(v, t.ElementType(), child(defaults, "")) })
	if t.HasDynamicTypes() {
		return v.With(m.MapValues(table, m.amongPeers(table.values))).Typed(t)
	}
	return v.With(table).Typed(t)
}

// values yields the value of each entry, and one unknown for the rest.
func (m *Map) values(yield func(Value) bool) {
	for _, name := range m.Keys() {
		if !yield(m.Entries[name].Value()) {
			return
		}
	}
	if m.Rest != nil {
		yield(Value{Shape: m.Rest})
	}
}

// amongPeers returns the conversion of each element of a collection to the type of all.
func (m *Meter) amongPeers(elements iter.Seq[Value]) func(Value) Value {
	var unify func(Value) Value
	return func(element Value) Value {
		return m.Later(element, func() Value {
			if unify == nil {
				unify = m.Unify(slices.Collect(elements)...).Convert
			}
			converted := unify(element)
			if element.IsUntypedNull() && !converted.Type.IsPrimitiveType() {
				// Among collections, cty gives a null its type only in a second pass.
				return m.Loosen(element)
			}
			return converted
		})
	}
}

func (m *Meter) convertObject(from *Map, t cty.Type, defaults *typeexpr.Defaults) *Map {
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

// set returns the items without duplicates, and in Terraform's order as far as they are known.
// Unknowns with different keys count as different.
func (m *Meter) set(items []Value) []Value {
	key := func(item Value) string {
		if s, ok := item.AsString(); ok {
			return " " + s
		}
		return "~" + m.Symbol(item).Key
	}
	byKey := map[string]Value{}
	for _, item := range slices.Backward(items) {
		byKey[key(item)] = item
	}
	keys := slices.Sorted(maps.Keys(byKey))
	if len(keys) > 1 && !items[0].IsString() {
		if known, ok := m.Cty(ListOf(items...).Typed(cty.Set(cty.DynamicPseudoType))); ok && known.Type().IsSetType() {
			keys = keys[:0]
			for _, item := range m.FromCty(known, nil).Items() {
				keys = append(keys, key(item))
			}
		}
	}
	set := make([]Value, len(keys))
	for i, key := range keys {
		set[i] = byKey[key]
	}
	return set
}
