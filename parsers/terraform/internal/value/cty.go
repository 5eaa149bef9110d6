package value

import (
	"github.com/zclconf/go-cty/cty"
)

// Cty returns v for cty's functions, and false unless it is wholly known. What is loose has the type as it is written.
func (m *Meter) Cty(v Value) (cty.Value, bool) {
	m.Spend(1)
	v = v.Settled()
	switch shape := v.Shape.(type) {
	case nil:
		if v.Type == cty.NilType {
			return cty.NullVal(cty.DynamicPseudoType), true
		}
		return cty.NullVal(v.Type.WithoutOptionalAttributesDeep()), true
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
		return ctyList(items, v.Type), true
	case *Map:
		attributes := make(map[string]cty.Value, len(shape.Entries))
		for _, name := range shape.Keys() {
			var known bool
			if attributes[name], known = m.Cty(shape.Entries[name].Value()); !known {
				return cty.NilVal, false
			}
		}
		return ctyMap(attributes, v.Type), shape.Rest == nil
	default:
		return cty.NilVal, false
	}
}

func ctyList(items []cty.Value, t cty.Type) cty.Value {
	switch {
	case t == cty.NilType || !cty.CanListVal(items):
		return cty.TupleVal(items)
	case t.IsSetType() && len(items) == 0:
		return cty.SetValEmpty(t.ElementType().WithoutOptionalAttributesDeep())
	case t.IsSetType():
		return cty.SetVal(items)
	case len(items) == 0:
		return cty.ListValEmpty(t.ElementType().WithoutOptionalAttributesDeep())
	default:
		return cty.ListVal(items)
	}
}

func ctyMap(entries map[string]cty.Value, t cty.Type) cty.Value {
	switch {
	case t == cty.NilType || !cty.CanMapVal(entries):
		return cty.ObjectVal(entries)
	case len(entries) == 0:
		return cty.MapValEmpty(t.ElementType().WithoutOptionalAttributesDeep())
	default:
		return cty.MapVal(entries)
	}
}

// FromCty converts a value of cty. If origin is set, it gives the trace of each string.
func (m *Meter) FromCty(v cty.Value, origin func(text string) *Trace) Value {
	m.Spend(1)
	if origin == nil {
		origin = func(string) *Trace { return nil }
	}
	var collection Value
	switch t := v.Type(); {
	case !v.IsKnown():
		return Impure("unknown")
	case v.IsNull():
		return Value{Type: t}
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
		collection = MapOf(entries)
	default:
		var list List
		for _, element := range v.AsValueSlice() {
			list.Items = append(list.Items, m.FromCty(element, origin))
		}
		collection.Shape = list
	}
	if v.Type().IsCollectionType() {
		collection.Type = v.Type()
	}
	return collection
}
